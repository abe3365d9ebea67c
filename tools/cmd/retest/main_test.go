package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyAFailureThatWasOwnedUpToIsTriedAgain(t *testing.T) {
	failures, err := read([]byte(`
		{"Action": "output", "Package": "p", "Test": "T/alt+Tab", "Output": "Error Trace: wait failed: {\"ok\":false"}
		{"Action": "fail", "Package": "p", "Test": "T/alt+Tab"}
		{"Action": "output", "Package": "p", "Test": "T/wrong", "Output": "Error Trace: gave up waiting for the file"}
		{"Action": "fail", "Package": "p", "Test": "T/wrong"}
		{"Action": "output", "Package": "p", "Test": "T/both", "Output": "Error Trace: Not equal"}
		{"Action": "output", "Package": "p", "Test": "T/both", "Output": "Error Trace: wait failed: {\"ok\":false"}
		{"Action": "fail", "Package": "p", "Test": "T/both"}
		{"Action": "fail", "Package": "p", "Test": "T"}
		{"Action": "fail", "Package": "p"}
		{"Action": "fail", "Package": "unbuilt"}`))
	require.NoError(t, err)
	verdicts := map[string]bool{}
	for _, f := range failures {
		verdicts[f.pkg+" "+f.test] = f.isLoud()
	}
	assert.Equal(
		t,
		map[string]bool{"p T/alt+Tab": true, "p T/wrong": false, "p T/both": false, "unbuilt ": false},
		verdicts,
	)
	assert.Equal(t, `^T$/^alt\+Tab$`, failures[0].pattern())
}
