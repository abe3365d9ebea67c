// Package release makes a server's release: one commit off main that pins the
// shared module, and its tag. Main itself never names a version of shared, so
// `go install …@main` always builds both modules from the head.
package release

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/devicemcp/devicemcp/tools/internal/product"
)

const shared = product.Repository + "/shared"

// From v2 on, Go wants the major version in the module's path.
var versionForm = regexp.MustCompile(`^[01]\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-[0-9A-Za-z.-]+)?$`)

// Tag releases the head of main in the checkout at root. It leaves the working
// tree and every branch as they are, and pushes nothing.
func Tag(root string, server product.Server, version string) (err error) {
	head, err := check(root, server, version)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	checkout := product.Shell{Dir: root}
	tree := product.Shell{Dir: filepath.Join(scratch, "tree")}
	if _, err := checkout.Run("git", "worktree", "add", "--detach", tree.Dir, head); err != nil {
		return err
	}
	defer func() {
		_, removeErr := checkout.Run("git", "worktree", "remove", "--force", tree.Dir)
		err = errors.Join(err, removeErr)
	}()
	redirect, err := product.Redirect(root, scratch)
	if err != nil {
		return err
	}
	pinned, err := pin(product.Shell{Dir: filepath.Join(tree.Dir, server.Name), Env: redirect}, head)
	if err != nil {
		return err
	}
	title := fmt.Sprintf("Release %s v%s", server.Name, version)
	return runAll(tree,
		[]string{"go", "work", "edit", "-replace", shared + "@" + pinned + "=./shared", "go.work"},
		[]string{"git", "commit", "--all", "--message", title},
		[]string{"git", "tag", "--annotate", "--message", title, server.Tag(version)},
	)
}

// check returns the commit to release.
func check(root string, server product.Server, version string) (head string, err error) {
	git := product.Shell{Dir: root}
	if !versionForm.MatchString(version) {
		return "", fmt.Errorf("%q is not a version such as 0.1.0, below 2.0.0", version)
	}
	if _, err := git.Run("git", "rev-parse", "--verify", "refs/tags/"+server.Tag(version)); err == nil {
		return "", fmt.Errorf("%s is already released; choose a new version", server.Tag(version))
	}
	changes, err := git.Run("git", "status", "--porcelain", "--untracked-files=no")
	if err != nil {
		return "", err
	}
	if changes != "" {
		return "", fmt.Errorf("commit these changes first, or the release would lack them:\n%s", changes)
	}
	changelog, err := git.Run("git", "show", "main:"+server.Name+"/CHANGELOG.md")
	if err != nil {
		return "", err
	}
	if !regexp.MustCompile(`(?m)^## ` + regexp.QuoteMeta(version) + `(\s|$)`).MatchString(changelog) {
		return "", fmt.Errorf(
			"%s/CHANGELOG.md on main needs a section \"## %s\"; it becomes the release notes",
			server.Name,
			version,
		)
	}
	return git.Run("git", "rev-parse", "main")
}

// pin makes the module require shared at a commit, proves that it then builds
// outside the workspace, and returns the pseudo-version.
func pin(module product.Shell, commit string) (string, error) {
	err := runAll(module,
		[]string{"go", "get", shared + "@" + commit},
		[]string{"go", "mod", "tidy"},
		[]string{"go", "build", "-o", os.DevNull, "./..."},
	)
	if err != nil {
		return "", err
	}
	return module.Run("go", "list", "-m", "-f", "{{.Version}}", shared)
}

func runAll(sh product.Shell, commands ...[]string) error {
	for _, command := range commands {
		if _, err := sh.Run(command[0], command[1:]...); err != nil {
			return err
		}
	}
	return nil
}
