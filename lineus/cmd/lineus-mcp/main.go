// Command lineus-mcp lets an agent, or a person at a terminal, draw with a Line-us pen arm.
package main

import (
	"os"

	"github.com/devicemcp/devicemcp/lineus/internal/server"
	"github.com/devicemcp/devicemcp/lineus/internal/settings"
	"github.com/devicemcp/devicemcp/shared/cli"
)

type invocation = cli.Invocation[settings.Settings]

func main() {
	os.Exit(cli.App[settings.Settings]{
		Name:      "lineus-mcp",
		Summary:   "Previews and draws scenes, SVG, text and pictures with a Line-us pen arm.",
		Scope:     settings.Scope,
		Server:    server.New,
		AuditPath: func(s *settings.Settings) string { return string(s.AuditPath) },
		Checks:    checks,
		Demo:      demo,
		Follow:    server.Follow,
		Simulator: simulatorSetting,
		Commands: []cli.Command[settings.Settings]{
			{
				Name:    "preview",
				Usage:   "FILE [--out PNG]",
				Summary: "Picture a scene, SVG or image as the arm would draw it.",
				Run:     previewFile,
			},
			{
				Name:    "plot",
				Usage:   "FILE [--rows CSV] | --resume JOB",
				Summary: "Draw a scene, SVG or image. Ctrl-C lifts the pen.",
				Run:     plotFile,
			},
			{Name: "fit-pen", Summary: "Park the arm, and set a pen's height in the holder.", Run: fitPen},
			{
				Name:    "export",
				Usage:   "FILE OUT [--true-size]",
				Summary: "Write the planned strokes as .svg or .gcode.",
				Run:     export,
			},
			{
				Name:    "calibrate",
				Usage:   "orientation | pen | corners | reach",
				Summary: "Draw a test card, and say how to read it.",
				Run:     calibrate,
			},
			{Name: "fetch", Summary: "Download the fonts and curated doodles, for use offline.", Run: fetch},
			{
				Name:    "sim",
				Usage:   "[--listen ADDRESS] [--paper PNG]",
				Summary: "Run a simulated arm on a TCP port.",
				Run:     simulate,
			},
		},
	}.Main())
}

func simulatorSetting(s *settings.Settings) string {
	if s.Link.Mock {
		return "LINEUS_MOCK"
	}
	return ""
}
