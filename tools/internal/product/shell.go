package product

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Shell runs programs in one folder, with extra environment variables.
type Shell struct {
	Dir string
	Env []string
}

// Run returns a program's output without surrounding space. Its error quotes stderr.
func (sh Shell) Run(program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = sh.Dir
	cmd.Env = append(os.Environ(), sh.Env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s%s", program, strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// Root returns the top of the checkout that the working directory is in.
func Root() (string, error) {
	workFile, err := Shell{}.Run("go", "env", "GOWORK")
	if err == nil && !filepath.IsAbs(workFile) {
		err = fmt.Errorf("run this inside a checkout of %s", Repository)
	}
	return filepath.Dir(workFile), err
}

// Redirect returns the environment in which Go fetches this project from a
// local clone. Other modules come from the module cache, or else the usual way.
// It uses a new cache in scratch, since Go never refetches a version it has seen.
func Redirect(clone, scratch string) ([]string, error) {
	out, err := Shell{}.Run("go", "env", "GOMODCACHE", "GOPROXY")
	cache, proxy, _ := strings.Cut(out, "\n")
	return []string{
		"GOPROXY=" + fileURL(cache) + "/cache/download," + proxy,
		"GOMODCACHE=" + filepath.Join(scratch, "modules"), "GOFLAGS=-modcacherw -trimpath",
		"GOPRIVATE=" + Repository, "GOWORK=off", "CGO_ENABLED=0",
		"GIT_ALLOW_PROTOCOL=file", "GIT_TERMINAL_PROMPT=0", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url." + fileURL(clone) + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + Repository,
	}, err
}

func fileURL(path string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/") }
