// Package reference writes a server's tool and settings pages from its declarations.
package reference

import (
	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/schema"
	"github.com/devicemcp/devicemcp/tools/internal/product"
)

const generated = "<!-- Made by `make docs` from the declarations in the code. Do not edit. -->\n\n"

// Pages returns each page's text by its path in the repository.
func Pages(s product.Server, d product.Declarations) (map[string]string, error) {
	tools, err := toolsPage(s, d.Tools)
	return map[string]string{
		s.Name + "/docs/tools.md":    tools,
		s.Name + "/docs/settings.md": settingsPage(s, d.Settings),
	}, err
}

func settingsPage(s product.Server, settings []config.Setting) string {
	var page strings.Builder
	fmt.Fprintf(&page, generated+"# %s settings\n\n", s.Binary())
	fmt.Fprintf(&page, "Settings are environment variables, read once at start-up. A blank value means unset. "+
		"`%s doctor` shows those that you have changed.\n\n", s.Binary())
	page.WriteString("| Variable | Default | Values | Meaning |\n|---|---|---|---|\n")
	for _, setting := range settings {
		row(&page, code(setting.Name), code(setting.Default), setting.Allowed, prose(setting.Description))
	}
	return page.String()
}

func toolsPage(s product.Server, modes [][]mcpclient.Tool) (string, error) {
	var page strings.Builder
	fmt.Fprintf(&page, generated+"# %s tools\n\n", s.Binary())
	fmt.Fprintf(
		&page,
		"This is what a model reads. To try a tool by hand: `%s call TOOL '{\"name\": \"value\"}'`.\n",
		s.Binary(),
	)
	for i, tools := range modes {
		fmt.Fprintf(&page, "\n## %s\n", s.Modes[i].Name)
		for _, tool := range tools {
			if err := section(&page, tool); err != nil {
				return "", err
			}
		}
	}
	return page.String(), nil
}

func section(page *strings.Builder, tool mcpclient.Tool) error {
	input, err := tool.Input()
	if err != nil {
		return err
	}
	fmt.Fprintf(page, "\n### `%s`\n\n%s (%s). %s\n", tool.Name, tool.Title, effect(tool), prose(tool.Description))
	if len(input.Properties) > 0 {
		page.WriteString("\n| Parameter | Values | Default | Meaning |\n|---|---|---|---|\n")
		parameters(page, "", input)
	}
	output, err := tool.Output()
	if output != nil && len(output.Properties) > 0 {
		fmt.Fprintf(page, "\nReturns `%s`.\n", strings.Join(output.Properties.Names(), "`, `"))
	}
	return err
}

func effect(tool mcpclient.Tool) string {
	switch {
	case *tool.Annotations.ReadOnlyHint:
		return "read-only"
	case *tool.Annotations.DestructiveHint:
		return "destructive"
	}
	return "acts"
}

// parameters lists an object's members, and theirs down to the second level.
func parameters(page *strings.Builder, prefix string, object *schema.Schema) {
	for _, p := range object.Properties {
		values, initial := p.Allowed(), code(string(p.Default))
		if p.Type == "" {
			values = "several forms"
		}
		if object.Requires(p.Name) {
			initial = "required"
		}
		row(page, code(prefix+p.Name), values, initial, prose(p.Description))
		switch {
		case prefix != "":
		case p.Items != nil:
			parameters(page, p.Name+"[].", p.Items)
		default:
			parameters(page, p.Name+".", p.Schema)
		}
	}
}

func row(page *strings.Builder, cells ...string) {
	for _, cell := range cells {
		page.WriteString("| " + strings.NewReplacer("|", `\|`, "\n", " ").Replace(cell) + " ")
	}
	page.WriteString("|\n")
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

// prose keeps a description from being read as markup, outside its code spans.
func prose(text string) string {
	spans := strings.Split(text, "`")
	for i := 0; i < len(spans); i += 2 {
		spans[i] = strings.NewReplacer("<", `\<`, "*", `\*`, "](", `]\(`, "~", `\~`).Replace(spans[i])
	}
	return strings.Join(spans, "`")
}
