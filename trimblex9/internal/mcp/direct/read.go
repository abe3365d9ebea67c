package direct

import (
	"context"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func (t *tools) readTools() []mcpserver.Tool {
	decl := func(name, title, description string) mcpserver.Decl {
		return mcpserver.Decl{Name: name, Title: title, Description: description, Hints: reads}
	}
	const healthy = "A healthy scanner lists one error of type NoError, which means that there is none."
	return []mcpserver.Tool{
		mcpserver.NewTool(decl(
			"scanner_status",
			"Scanner status",
			"Battery percentage, storage, levelling, the running task's id (-1 when idle), and whether the scanner has "+
				"moved since its last scan. "+
				"Secrets are masked. "+healthy,
		), t.passOn("/status")),
		mcpserver.NewTool(decl(
			"scanner_projects",
			"List projects",
			"The projects on the scanner, each with its name, its UUID and the number that its next station will get.",
		), t.passOn("/projects")),
		mcpserver.NewTool(decl(
			"scanner_scans",
			"List scans",
			"The scans on the scanner, oldest first. A file PROJECT/N.tzf is the full dome of station N, and "+
				"PROJECT/N_K.tzf is its area scan K. "+
				"The file tools take scanFileId or scanUUID, never id. partial marks a stopped sweep, once a wait or a "+
				"download has found it out.",
		), t.scans),
		mcpserver.NewTool(decl(
			"scanner_scan_modes",
			"List scan modes",
			"The scan densities: range in metres, angular spacing in radians, points, file size in bytes and scan "+
				"time in seconds.",
		), t.passOn("/scans/modes")),
		mcpserver.NewTool(decl("scanner_errors", "List errors", "The scanner's errors. "+healthy), t.passOn("/errors")),
		mcpserver.NewTool(decl(
			"scanner_tasks",
			"List tasks",
			"What the scanner is doing; an empty list means idle. A state other than running means that it is still "+
				"levelling itself.",
		), t.tasks),
		mcpserver.NewTool(
			decl("scanner_scanfile_info", "Describe a scan file", "A scan file's name, size in bytes and number of points."),
			t.fileInfo,
		),
	}
}

func (t *tools) passOn(path string) func(context.Context, none) (mcpserver.Content, error) {
	return func(ctx context.Context, _ none) (mcpserver.Content, error) {
		reply, err := t.scanner.Raw(ctx, path)
		return t.reply(reply), err
	}
}

type fileInfoArgs struct {
	ID int `json:"scan_file_id" min:"0" desc:"The scanFileId from scanner_scans."`
}

func (t *tools) fileInfo(ctx context.Context, args fileInfoArgs) (mcpserver.Content, error) {
	reply, err := t.scanner.Raw(ctx, fmt.Sprint("/tzfs/", args.ID))
	if err != nil {
		return nil, t.explainFileID(ctx, args.ID, err)
	}
	if file, err := t.scanner.File(ctx, args.ID); err == nil && t.knownPartial(file) {
		return t.reply(reply, "The scan is partial: its sweep was stopped early."), nil
	}
	return t.reply(reply), nil
}

type scansArgs struct {
	Project string `json:"project,omitempty" desc:"Only the scans of the project with this name."`
	Limit   int    `json:"limit" default:"200" min:"1" max:"300" desc:"How many to list, at most."`
	Offset  int    `json:"offset" default:"0" min:"0" desc:"How many to skip first."`
}

type scanRecord struct {
	ID         *int    `json:"id"`
	UUID       string  `json:"scanUUID"`
	Mode       string  `json:"scanMode"`
	Points     *int64  `json:"nbPoints"`
	Downloaded *bool   `json:"downloaded"`
	SizeMB     float64 `json:"fileSizeMB"`
	FileID     *int    `json:"scanFileId"`
	File       string  `json:"file"`
	Project    *string `json:"project"`
	Partial    bool    `json:"partial,omitempty"`
}

func (t *tools) recordOf(s scanner.Scan) scanRecord {
	return scanRecord{
		ID:         s.ID,
		UUID:       s.UUID,
		Mode:       s.Mode,
		Points:     s.File.Points,
		Downloaded: s.File.Downloaded,
		SizeMB:     geom.Round(float64(s.File.Size)/1e6, 1),
		FileID:     s.FileID,
		File:       s.File.Name,
		Project:    orNull(s.File.Project()),
		Partial:    t.knownPartial(s.File),
	}
}

func (t *tools) scans(ctx context.Context, args scansArgs) (mcpserver.Content, error) {
	scans, err := t.scanner.Scans(ctx)
	scans = slices.DeleteFunc(
		scans,
		func(s scanner.Scan) bool { return args.Project != "" && s.File.Project() != args.Project },
	)
	first := min(args.Offset, len(scans))
	end := min(first+args.Limit, len(scans))
	var records []scanRecord
	for _, s := range scans[first:end] {
		records = append(records, t.recordOf(s))
	}
	if end < len(scans) {
		return t.reply(records, fmt.Sprintf("There are %d more: call again with offset %d.", len(scans)-end, end)), err
	}
	return t.reply(records), err
}

// taskSummary has null for whatever the scanner left out.
type taskSummary struct {
	ID         *int     `json:"id"`
	UUID       *string  `json:"taskUUID"`
	Type       *string  `json:"type"`
	State      *string  `json:"state"`
	Percent    *float64 `json:"percent"`
	ScanID     *int     `json:"scanID"`
	ExitResult *string  `json:"exitResult"`
}

func summaryOf(t scanner.Task) taskSummary {
	s := taskSummary{
		ID:         t.ID,
		UUID:       orNull(t.UUID),
		Type:       orNull(t.Type),
		State:      orNull(t.State),
		ScanID:     t.ScanID,
		ExitResult: orNull(t.ExitResult),
	}
	if t.Share != nil {
		s.Percent = new(geom.Round(*t.Share*100, 1))
	}
	return s
}

func (t *tools) tasks(ctx context.Context, _ none) (mcpserver.Content, error) {
	tasks, err := t.scanner.Tasks(ctx)
	var summaries []taskSummary
	for _, task := range tasks {
		summaries = append(summaries, summaryOf(task))
	}
	return t.reply(summaries), err
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
