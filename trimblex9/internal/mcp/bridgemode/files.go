package bridgemode

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/download"
)

func (t *tools) fileTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		mcpserver.NewTool(writes(
			"scanner_export",
			"Export points",
			"Starts a job that writes a scan's levelled points, in metres, as a file on the bridge. Nothing moves. "+
				"Then use scanner_wait_for_job and scanner_download_export.",
		), t.export),
		passed(
			t,
			reads("scanner_export_info", "One export", "An export's size, bounds and checks. Mention any check that failed."),
			func(in exportArg) bridgeclient.Route { return to(route.Export, in.ExportID) },
		),
		downloading(
			t,
			writes(
				"scanner_download_export",
				"Download an export",
				"Saves an export in the download directory, and returns its path.",
			),
			t.downloadExport,
		),
		downloading(
			t,
			writes(
				"scanner_download_scanfile",
				"Download a scan file",
				"Saves a scan's own .tzf file in the download directory, and returns its path.",
			),
			t.downloadScan,
		),
		mcpserver.NewTool(writes(
			"scanner_measure",
			"Measure an opening",
			"Starts a job that measures the hole that a window makes in its wall. Wall must show on all four sides. "+
				"Use a close-up, or a box on any scan. "+
				"Nothing moves. Then use scanner_wait_for_job and scanner_measurement.",
		), t.measure),
		patient(t, reads(
			"scanner_measurement",
			"One measurement",
			"A measurement with its evidence picture. Look at the picture before you report, give the uncertainty, and "+
				"mention any check that failed; after a failed check there is no size.",
		), t.measurement),
		t.handoverTool(),
	}
}

type exportArg struct {
	ExportID string `json:"export_id" desc:"The export, from its job's result."`
}

func (t *tools) export(ctx context.Context, in struct {
	scanArg
	Format    string `json:"format" default:"ply" desc:"ply, las, laz, copc or e57."`
	Intensity string `json:"intensity" default:"auto" enum:"auto,scan,preview,none" desc:"Where grey values come from. auto and scan take the file's own, else the preview's."`
	Frame     string `json:"frame,omitempty" enum:"scanner,project,control" desc:"scanner, the default, has the scanner at the origin. project lines trusted stations up, and control puts them in the control's coordinates."`
}) (json.RawMessage, error) {
	return t.agent.JSON(
		ctx,
		to(route.StartExport, in.ScanID),
		api.ExportRequest{Format: in.Format, Intensity: in.Intensity, Frame: api.Frame(in.Frame)},
	)
}

type saved struct {
	ExportID string `json:"export_id,omitempty"`
	ScanID   string `json:"scan_id,omitempty"`
	Bytes    int64  `json:"bytes"`
	Path     string `json:"path"`
	Partial  bool   `json:"partial,omitempty"`
}

func (t *tools) downloadExport(ctx context.Context, in struct {
	exportArg
	download.Target
}) (saved, error) {
	e, err := bridgeclient.Call[api.Export](ctx, t.agent, to(route.Export, in.ExportID), nil)
	if err != nil {
		return saved{}, err
	}
	return t.save(
		ctx,
		to(route.ExportFile, in.ExportID),
		in.Target,
		exportName(in.ExportID, cmp.Or(e.Value.Format, "ply")),
		saved{ExportID: in.ExportID},
	)
}

func (t *tools) downloadScan(ctx context.Context, in struct {
	scanArg
	download.Target
}) (saved, error) {
	name := download.Name(in.ScanID, "tzf")
	file, err := t.save(ctx, to(route.ScanFile, in.ScanID), in.Target, name, saved{ScanID: in.ScanID})
	file.Partial = err == nil && t.isPartial(ctx, in.ScanID)
	return file, err
}

func (t *tools) save(
	ctx context.Context,
	target bridgeclient.Route,
	in download.Target,
	name string,
	result saved,
) (_ saved, err error) {
	result.Path, result.Bytes, err = download.Save(
		ctx,
		t.Downloads,
		cmp.Or(in.Filename, name),
		in.Overwrite,
		func(w *download.Writer) error {
			_, err := t.agent.Copy(ctx, target, w)
			return err
		},
	)
	return result, err
}

// exportName is the default name of an export's file.
func exportName(id, format string) string {
	if format == "copc" {
		return download.Name(id, format, "laz")
	}
	return download.Name(id, format)
}

func (t *tools) measure(ctx context.Context, in struct {
	scanArg
	Kind string  `json:"kind" default:"opening" desc:"What to measure. The only kind is opening."`
	Box  *boxArg `json:"box,omitempty" desc:"Measure only this part of the preview: the window, with some wall all round."`
}) (json.RawMessage, error) {
	request := api.MeasureRequest{Kind: in.Kind}
	if in.Box != nil {
		s, err := t.scale(ctx, in.ScanID)
		if err != nil {
			return nil, err
		}
		request.Box = new(in.Box.inFile(s))
	}
	return t.agent.JSON(ctx, to(route.StartMeasurement, in.ScanID), request)
}

func (t *tools) measurement(ctx context.Context, in struct {
	MeasurementID string `json:"measurement_id" desc:"The measurement, from its job's result or a run's step."`
}) (mcpserver.Content, error) {
	reply, err := t.agent.JSON(ctx, to(route.Measurement, in.MeasurementID), nil)
	if err != nil {
		return nil, err
	}
	m := parse(reply)
	if m["crop"] != nil {
		s, err := t.scale(ctx, m.text("scan_id"))
		s.convert(m, "crop.box")
		if err != nil {
			m["pixels"] = "those of the full-size preview file"
		}
	}
	return t.illustrated(ctx, m, to(route.Evidence, in.MeasurementID))
}
