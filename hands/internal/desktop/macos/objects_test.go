//go:build unix

package macos_test

import (
	"maps"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/macos"
)

// junk is what the high bits of a narrow result may hold.
const junk = 0xdead << 32

func (m *mac) bindObjects() {
	m.Class = func(name string) ref {
		if name == "SCScreenshotManager" && !m.hasKit {
			return 0
		}
		return m.name("class", name)
	}
	m.Block = func(fn func(result, failure ref)) (ref, func()) {
		block := m.create("block", fn)
		return block, func() { m.CFRelease(block) }
	}
	m.SendRect = func(r, _ ref, rect macos.Rect) { m.get(r, "SCStreamConfiguration").value = rect }
	m.GetRect = func(r, _ ref) macos.Rect { return value[macos.Rect](m.heap, r, "observation") }
	m.GetFloat32 = func(r, _ ref) float32 { m.get(r, "candidate"); return 0.5 }
	m.Send = func(receiver, selector, a, b, c ref) ref {
		if receiver == 0 {
			return 0
		}
		o, name := m.get(receiver, ""), value[string](m.heap, selector, "selector")
		if result, ok := o.props[name]; ok {
			return result
		}
		for _, answer := range []func(ref, *object, string, ref, ref, ref) (ref, bool){m.foundation, m.appKit, m.captureAndVision} {
			if result, ok := answer(receiver, o, name, a, b, c); ok {
				return result
			}
		}
		m.fault("a %s does not know %s", o.kind, name)
		return 0
	}
}

func (m *mac) foundation(self ref, o *object, name string, a, _, _ ref) (ref, bool) {
	switch name {
	case "alloc":
		class := value[string](m.heap, self, "class")
		return m.create(strings.Replace(class, "NSMutableArray", "array", 1), nil), true
	case "init":
		return self, true
	case "addObject:":
		m.get(a, "")
		o.value = append(value[[]ref](m.heap, self, "array"), a)
		return 0, true
	}
	return 0, false
}

func (m *mac) runningApp(pid int) ref {
	if _, ok := apps[pid]; !ok {
		return 0
	}
	return m.with("app", pid, map[string]ref{
		"bundleIdentifier": m.str(apps[pid][0]), "localizedName": m.str(apps[pid][1]), "applicationName": m.str(apps[pid][1]),
		"processIdentifier": junk | ref(pid), "processID": junk | ref(pid), "activationPolicy": 0,
		"activateWithOptions:": junk | 1, "terminate": junk, "forceTerminate": junk | 1, // it ignores being activated
	})
}

// item makes a pasteboard item from types and their data.
func (m *mac) item(flavours map[string]string) ref { return m.lend("NSPasteboardItem", flavours) }

func (m *mac) appKit(self ref, o *object, name string, a, b, _ ref) (result ref, _ bool) {
	flavours, _ := o.value.(map[string]string)
	if o.kind == "pasteboard" && len(m.board) > 0 {
		flavours = value[map[string]string](m.heap, m.board[0], "NSPasteboardItem")
	}
	switch name {
	case "runningApplicationWithProcessIdentifier:":
		result = m.runningApp(int(a))
	case "sharedWorkspace":
		result = m.with(
			"workspace",
			nil,
			map[string]ref{
				"runningApplications":  m.list(m.runningApp(editor), m.runningApp(vault)),
				"frontmostApplication": m.runningApp(m.front),
			},
		)
	case "bundleWithPath:":
		result = m.with("bundle", m.text(a), map[string]ref{"bundleIdentifier": m.str(apps[editor][0])})
	case "generalPasteboard":
		result = m.with("pasteboard", nil, map[string]ref{"changeCount": m.changes, "pasteboardItems": m.list(m.board...)})
	case "clearContents":
		m.board, m.changes = nil, m.changes+1
		result = m.changes
	case "writeObjects:":
		for _, item := range value[[]ref](m.heap, a, "array") {
			m.board = append(m.board, m.item(value[map[string]string](m.heap, item, "NSPasteboardItem")))
		}
		result = junk | 1
	case "setData:forType:":
		all := map[string]string{m.text(b): string(value[[]byte](m.heap, a, "data"))}
		maps.Copy(all, flavours)
		m.get(self, "NSPasteboardItem").value = all
	case "types":
		var kinds []ref
		for _, kind := range slices.Sorted(maps.Keys(flavours)) {
			kinds = append(kinds, m.str(kind))
		}
		result = m.list(kinds...)
	case "dataForType:", "stringForType:":
		if data, ok := flavours[m.text(a)]; ok {
			result = map[string]ref{"dataForType:": m.lend("data", []byte(data)), "stringForType:": m.str(data)}[name]
		}
	case "imageRepWithData:":
		png := m.lend("data", append([]byte("PNG of "), value[[]byte](m.heap, a, "data")...))
		result = m.with("rep", nil, map[string]ref{"representationUsingType:properties:": png})
	default:
		return 0, false
	}
	return result, true
}

func (m *mac) captureAndVision(self ref, o *object, name string, a, b, c ref) (result ref, _ bool) {
	// A handler's argument is valid only while the handler runs.
	answer := func(block, with ref) {
		handler := value[func(result, failure ref)](m.heap, block, "block")
		m.complete(func(result, failure ref) { handler(result, failure); m.objects[with-1].borrowed = false }, with)
	}
	switch name {
	case "getShareableContentWithCompletionHandler:":
		display := func(id ref) ref { return m.with("display", id, map[string]ref{"displayID": junk | id}) }
		answer(a, m.with("content", nil, map[string]ref{
			"displays": m.list(display(1), display(2)), "applications": m.list(m.runningApp(editor), m.runningApp(vault)),
		}))
	case "initWithDisplay:excludingApplications:exceptingWindows:":
		m.get(c, "array")
		without := []any{value[ref](m.heap, a, "display")}
		for _, app := range value[[]ref](m.heap, b, "array") {
			without = append(without, value[int](m.heap, app, "app"))
		}
		o.value, result = without, self
	case "setWidth:",
		"setHeight:",
		"setShowsCursor:",
		"setRecognitionLevel:",
		"setUsesLanguageCorrection:",
		"setRecognitionLanguages:":
		o.props["_"+name] = a
	case "captureImageWithFilter:configuration:completionHandler:":
		configuration := m.get(b, "SCStreamConfiguration")
		m.note(
			"capture %v %v %dx%d",
			m.get(a, "SCContentFilter").value,
			configuration.value,
			configuration.props["_setWidth:"],
			configuration.props["_setHeight:"],
		)
		answer(c, m.lend("image", nil))
	case "initWithData:options:":
		m.get(a, "data")
		m.get(b, "NSDictionary")
		result = self
	case "performRequests:error:":
		candidate := m.with("candidate", nil, map[string]ref{"string": m.str("😀 Save")})
		observation := m.with("observation", macos.Rect{}, map[string]ref{"topCandidates:": m.list(candidate)})
		m.get(value[[]ref](m.heap, a, "array")[0], "VNRecognizeTextRequest").props["results"] = m.list(observation)
		result = junk | 1
	case "boundingBoxForRange:error:": // each UTF-16 unit is a tenth wide, in the top quarter
		result = m.lend("observation", macos.Rect{X: float64(a) / 10, Y: 0.75, Width: float64(b) / 10, Height: 0.25})
	default:
		return 0, false
	}
	return result, true
}
