// Package stationcache keeps stations ready for the survey: on disk, and in memory while they are in use.
package stationcache

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/cache"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/coalesce"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// idleAfter is how long stations stay in memory once none is asked for.
const idleAfter = 30 * time.Second

// Stations prepares each scan once.
type Stations struct {
	catalogue *catalogue.Catalogue
	files     *cache.Cache
	workers   *lifetime.Group
	budget    int64
	preparing coalesce.Group[*station.Station]

	mu   sync.Mutex
	held []held // least recently used first
	idle *time.Timer
}

type held struct {
	scanID  string
	station *station.Station
}

// New returns a keeper that holds at most budgetBytes in memory between uses.
func New(l *catalogue.Catalogue, files *cache.Cache, c *lifetime.Group, budgetBytes int64) *Stations {
	return &Stations{catalogue: l, files: files, workers: c, budget: budgetBytes}
}

func fileName(scanID string) string { return scanID + ".station" }

// Has reports whether a scan has been prepared.
func (s *Stations) Has(scanID string) bool { return s.files.Has(fileName(scanID)) }

// Get returns the station of a scan that the catalogue knows.
func (s *Stations) Get(ctx context.Context, scanID string) (*station.Station, error) {
	if st := s.use(scanID, nil); st != nil {
		return st, nil
	}
	return s.preparing.Do(ctx, s.workers, scanID, func(ctx context.Context) (*station.Station, error) {
		stored, unreadable := s.read(scanID)
		if unreadable == nil && !stored.Dated {
			return s.use(scanID, stored), nil
		}
		st, err := station.Prepare(ctx, s.catalogue.Source(scanID))
		if err != nil && unreadable == nil && ctx.Err() == nil { // the scanner may be away
			return s.use(scanID, stored), nil
		}
		if _, known := errors.AsType[*api.Problem](err); err != nil && !known && ctx.Err() == nil {
			err = api.DecodeFailed.Errorf("%v", err)
		}
		if err != nil {
			return nil, err
		}
		return st, s.Put(scanID, st)
	})
}

// Put keeps a station that was prepared elsewhere.
func (s *Stations) Put(scanID string, st *station.Station) error {
	s.use(scanID, st)
	return s.files.Put(fileName(scanID), func(f *os.File) error {
		data, err := st.MarshalBinary()
		if err == nil {
			_, err = f.Write(data)
		}
		return err
	})
}

func (s *Stations) read(scanID string) (*station.Station, error) {
	f, err := s.files.Open(fileName(scanID))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(f)
	if err != nil {
		return nil, err
	}
	st := new(station.Station)
	return st, st.UnmarshalBinary(data)
}

// use returns the station held for a scan, or else holds and returns fresh, which may be nil.
func (s *Stations) use(scanID string, fresh *station.Station) *station.Station {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.held, func(h held) bool { return h.scanID == scanID }); i >= 0 {
		fresh = s.held[i].station
		s.held = slices.Delete(s.held, i, i+1)
	}
	if fresh == nil {
		return nil
	}
	s.held = append(s.held, held{scanID, fresh})
	var bytes int64
	for i, h := range slices.Backward(s.held) {
		bytes += h.station.Bytes()
		if bytes > s.budget {
			s.held = slices.Delete(s.held, 0, i+1)
			break
		}
	}
	if s.idle == nil {
		s.idle = time.AfterFunc(idleAfter, s.release)
	}
	s.idle.Reset(idleAfter)
	return fresh
}

func (s *Stations) release() {
	s.mu.Lock()
	s.held = nil
	s.mu.Unlock()
	debug.FreeOSMemory()
}
