package rest

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/instrument"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

func (s *Server) health(*call) (api.Health, error) {
	return api.Health{OK: true, Version: s.About.Version}, nil
}

func (s *Server) whoami(c *call) (api.Caller, error) { return c.by, nil }

func (s *Server) rules(*call) (api.Rules, error) { return s.Queue.Rules, nil }

func (s *Server) status(c *call) (status api.Status, err error) {
	status.Bridge = s.About
	var running *string
	status.Bridge.QueueLength, running, err = s.Queue.Length()
	readings, away := s.Scanner.Recent(c.ctx())
	switch {
	case away == nil:
		readings.CurrentJobID = running
		status.Scanner = api.ScannerStatus{Connected: true, Readings: &readings}
	case errors.Is(away, instrument.ErrHangs):
		status.Scanner.Detail = away.Error()
	}
	return status, err
}

func (s *Server) log(c *call) ([]api.LogEntry, error) {
	limit, err := c.limit()
	if err != nil {
		return nil, err
	}
	var since time.Time
	if text := c.query("since"); text != "" {
		// An offset's plus sign arrives as a space unless it was escaped.
		since, err = time.Parse(time.RFC3339, strings.ReplaceAll(text, " ", "+"))
		if err != nil {
			return nil, api.InvalidRequest.Errorf("since: %s", api.Explain(err))
		}
	}
	return fieldlog.List(s.DB, c.query("project_id"), since, limit)
}

func (s *Server) addNote(c *call, note api.NoteRequest) (api.LogEntry, error) {
	if note.ProjectID != "" {
		if err := s.Catalogue.Known(c.ctx(), note.ProjectID); err != nil {
			return api.LogEntry{}, err
		}
	}
	return store.Change(s.DB, func(tx *store.Tx) (api.LogEntry, error) {
		return fieldlog.Entry{Author: c.by.Name, ProjectID: note.ProjectID}.AddNote(tx, note.Text)
	})
}

// events streams changes until the caller goes or is unpaired. A comment keeps an idle connection open.
func (s *Server) events(c *call) error {
	events, stop := s.DB.Events.Listen()
	defer stop()
	c.w.Header().Set("Content-Type", "text/event-stream")
	stream := http.NewResponseController(c.w)
	for next := ": listening\n\n"; ; {
		if _, err := s.identify(c); err != nil {
			return nil
		}
		_ = stream.SetWriteDeadline(time.Now().Add(time.Minute)) // not every writer has deadlines
		if _, err := fmt.Fprint(c.w, next); err != nil || stream.Flush() != nil {
			return nil
		}
		select {
		case <-c.ctx().Done():
			return nil
		case e := <-events:
			next = fmt.Sprintf("event: %s\ndata: %s\n\n", e.Type, e.Data)
		case <-time.After(15 * time.Second):
			next = ": listening\n\n"
		}
	}
}
