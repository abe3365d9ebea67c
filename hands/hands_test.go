package hands_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands"
)

func open(t *testing.T, more ...string) *hands.Hands {
	env, cleanUp := simulated()
	t.Cleanup(cleanUp)
	h, err := hands.New(t.Context(), hands.Config{Env: append(env, more...)})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, h.Close()) })
	return h
}

type mood struct {
	Text string `json:"text"`
}

func moody(ctx context.Context, desktop hands.Desktop, in mood) (json.RawMessage, error) {
	switch in.Text {
	case "fail":
		return nil, errors.New("it went wrong")
	case "panic":
		panic("broken")
	case "pry":
		_, err := desktop.Dispatch(ctx, "app_open", appArgs{"Passwords"})
		return nil, err
	}
	return json.RawMessage(`{"ok": false, "request_id": "forged", "mine": 1}`), nil
}

func TestRegisteredToolKeepsToThePipeline(t *testing.T) {
	h := open(t, `HANDS_SECURITY__SECRET_PATTERNS=["hunter2"]`)
	require.NoError(t, hands.Register(h, hands.Tool{Name: "moody"}, moody))
	for text, code := range map[string]string{
		"fail":    "TOOL_ERROR",
		"panic":   "INTERNAL",
		"pry":     "POLICY_DENIED",
		"hunter2": "POLICY_DENIED",
	} {
		_, err := h.Dispatch(t.Context(), "moody", mood{text})
		assert.ErrorContains(t, err, code)
	}
	result, err := h.Dispatch(t.Context(), "moody", mood{})
	require.NoError(t, err)
	assert.Regexp(t, `^\{"ok":true,"request_id":"[0-9a-f]{32}","simulated":true,"mine":1\}$`, string(result.Envelope))

	_, err = h.Dispatch(t.Context(), "mody", nil)
	assert.ErrorContains(t, err, `INVALID_ARGS: there is no such tool (did you mean "moody"?)`)
	for says, tool := range map[string]hands.Tool{
		"already": {Name: "screenshot"},
		"letters": {Name: "two words"},
		"class":   {Name: "a", Class: "safe"},
	} {
		assert.ErrorContains(t, hands.Register(h, tool, moody), says)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	_, err := hands.New(t.Context(), hands.Config{Env: []string{"HANDS_SECURITY__PROFLE=strict"}})
	assert.ErrorContains(t, err, "is not a setting")
}

func TestServeOffersRegisteredToolsAndThenCloses(t *testing.T) {
	h := open(t)
	require.NoError(t, hands.Register(h, hands.Tool{Name: "moody"}, moody))
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	served := make(chan error)
	go func() { served <- h.Serve(t.Context(), in, out) }()

	var reply json.RawMessage
	decoder := json.NewDecoder(replies)
	for id, request := range []string{
		`"initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", ` +
			`"version": "1"}}`,
		`"tools/call", "params": {"name": "moody", "arguments": {"text": ""}}`,
	} {
		_, err := fmt.Fprintf(requests, `{"jsonrpc": "2.0", "id": %d, "method": %s}`+"\n", id, request)
		require.NoError(t, err)
		require.NoError(t, decoder.Decode(&reply))
	}
	assert.Contains(t, string(reply), `\"mine\":1`)
	require.NoError(t, requests.Close())
	require.NoError(t, <-served)
	_, err := h.Dispatch(t.Context(), "get_state", nil)
	assert.ErrorContains(t, err, "CANCELLED")
}
