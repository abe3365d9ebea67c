// Retest runs `go test` on real apps. A few tests may be run a second time, if a tool
// owned up to its failure or a desktop did not start. Any other failure, such as an
// ok that was wrong, is final. First failures are always printed.
//
// Usage: retest PATTERN PACKAGES FLAG...
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// maxRetries is under 2% of the desktop tests.
const maxRetries = 3

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: retest PATTERN PACKAGES FLAG...")
		os.Exit(2)
	}
	if err := run(os.Args[1], strings.Fields(os.Args[2]), os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, "retest:", err)
		os.Exit(1)
	}
}

func run(pattern string, packages, flags []string) error {
	failures, err := goTest(pattern, packages, flags)
	if err == nil {
		return nil
	}
	final := func(f failure) bool { return !f.isLoud() }
	if len(failures) == 0 || len(failures) > maxRetries || slices.ContainsFunc(failures, final) {
		return err
	}
	for _, f := range failures {
		fmt.Println("== a second try of", f.test)
		if _, err := goTest(f.pattern(), []string{f.pkg}, flags); err != nil {
			return err
		}
	}
	fmt.Println("==", len(failures), "passed only at the second try")
	return nil
}

func goTest(pattern string, packages, flags []string) ([]failure, error) {
	cmd := exec.Command("go", slices.Concat([]string{"test", "-json", "-run", pattern}, flags, packages)...)
	cmd.Stderr = os.Stderr
	events, err := cmd.Output()
	failures, readErr := read(events)
	for _, f := range failures {
		fmt.Print(f.output)
	}
	return failures, errors.Join(err, readErr)
}

// failure is a test that failed by itself, or with no test a package that did.
type failure struct{ pkg, test, output string }

var loud = regexp.MustCompile(` failed: \{"ok":false|did not start|gave up waiting for .* to start`)

// isLoud reports whether its one complaint is a tool's own error or a desktop's start.
func (f failure) isLoud() bool {
	return f.test != "" && strings.Count(f.output, "Error Trace:") == 1 && loud.MatchString(f.output)
}

func (f failure) pattern() string {
	levels := strings.Split(f.test, "/")
	for i, name := range levels {
		levels[i] = "^" + regexp.QuoteMeta(name) + "$"
	}
	return strings.Join(levels, "/")
}

// read leaves out the tests and packages that failed only because one within them did.
func read(events []byte) (failures []failure, _ error) {
	outputs := map[[2]string]string{}
	for in := json.NewDecoder(bytes.NewReader(events)); in.More(); {
		var e struct{ Action, Package, Test, Output string }
		if err := in.Decode(&e); err != nil {
			return failures, err
		}
		key := [2]string{e.Package, e.Test}
		outputs[key] += e.Output
		within := func(f failure) bool {
			return f.pkg == e.Package && (e.Test == "" || strings.HasPrefix(f.test, e.Test+"/"))
		}
		complains := strings.Contains(outputs[key], "Error Trace:") || strings.Contains(outputs[key], "panic:")
		switch {
		case e.Action == "build-output", e.Test == "" && strings.HasPrefix(e.Output, "ok "):
			fmt.Print(e.Output)
		case e.Action == "fail" && (complains || !slices.ContainsFunc(failures, within)):
			failures = append(failures, failure{e.Package, e.Test, outputs[key]})
		case e.Action == "pass", e.Action == "skip":
			delete(outputs, key)
		}
	}
	return failures, nil
}
