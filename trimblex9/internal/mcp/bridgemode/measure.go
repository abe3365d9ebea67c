package bridgemode

import (
	"context"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/download"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/gauge"
)

func (t *tools) measureSiteTool() mcpserver.Tool {
	decl := writes("scanner_measure_site", "Measure the registered site", gauge.Description)
	return patient(t, decl, t.measureSite)
}

type measureSiteArgs struct {
	projectArg
	gauge.Request
}

func (t *tools) measureSite(ctx context.Context, in measureSiteArgs) (mcpserver.Content, error) {
	m, err := bridgeclient.Call[api.SiteMeasurement](ctx, t.slow, to(route.MeasureSite, in.ProjectID), in.Request)
	if err != nil {
		return nil, err
	}
	id := m.Value.MeasurementID
	reply := parse(m.Raw)
	delete(reply, "request")
	if m.Value.DXFURL != "" {
		file, err := t.save(ctx, to(route.SiteDrawing, id), download.Target{}, download.Name(id, "dxf"), saved{})
		if err != nil {
			return nil, err
		}
		reply["dxf_path"] = file.Path
	}
	return t.illustrated(ctx, reply, to(route.SiteEvidence, id))
}
