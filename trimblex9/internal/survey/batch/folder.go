package batch

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/handover"
)

// Expand puts the scans of each folder in its place among some paths, and says which files it passed over and why.
// others are files of the job that are no scans.
func Expand(paths []string, others ...string) (names, notes []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			names = append(names, path)
			continue
		}
		f := folder{others: others}
		if err := f.read(path, maxDepth); err != nil {
			return nil, nil, err
		}
		if len(f.scans) == 0 {
			const text = "%s holds no scan that ends in %s; if its scans end otherwise, name them"
			return nil, nil, fmt.Errorf(text, path, strings.Join(format.Endings(), ", "))
		}
		names = append(names, f.scans...)
		notes = append(notes, f.notes...)
	}
	return names, notes, nil
}

// maxDepth is how many folders deep scans are sought.
const maxDepth = 3

// textEndings count as scans only where nothing else does, since notes and lists of points have them too.
var textEndings = []string{".csv", ".txt", ".asc"}

type folder struct {
	others       []string
	scans, notes []string
}

// read takes a folder's scans, or those of the folders in it if it has none.
func (f *folder) read(dir string, depth int) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(sortKey(a), sortKey(b)) })
	var files, folders []string
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case strings.HasPrefix(entry.Name(), ".") || isResult(path) || f.isOther(path):
		case entry.IsDir():
			folders = append(folders, path)
		default:
			files = append(files, path)
		}
	}
	before := len(f.scans)
	f.take(files, format.Endings())
	if len(f.scans) == before && depth > 0 {
		for _, inner := range folders {
			if err := f.read(inner, depth-1); err != nil {
				return err
			}
		}
	} else {
		f.noteFolders(folders)
	}
	if len(f.scans) == before && depth == maxDepth {
		f.take(files, textEndings)
	}
	return nil
}

// noteFolders names those that are not read, and hold scans.
func (f *folder) noteFolders(folders []string) {
	for _, dir := range folders {
		entries, _ := os.ReadDir(dir) // it is only looked into
		isScan := func(entry fs.DirEntry) bool {
			return rank(entry.Name(), format.Endings()) >= 0 && !isResult(filepath.Join(dir, entry.Name()))
		}
		if slices.ContainsFunc(entries, isScan) {
			f.passOver(dir, "name it too, if its scans belong")
		}
	}
}

func rank(path string, endings []string) int {
	return slices.Index(endings, strings.ToLower(filepath.Ext(path)))
}

// take keeps the files that have one of some endings. Of those that differ by their ending alone, it keeps the first.
func (f *folder) take(files, endings []string) {
	best := map[string]string{}
	for _, path := range files {
		other, taken := best[format.Stem(path)]
		if rank(path, endings) >= 0 && (!taken || rank(path, endings) < rank(other, endings)) {
			best[format.Stem(path)] = path
		}
	}
	for _, path := range files {
		switch twin := best[format.Stem(path)]; {
		case rank(path, endings) < 0:
		case twin != path:
			f.passOver(path, "it is taken for a copy of "+filepath.Base(twin))
		default:
			f.takeStation(path)
		}
	}
}

// takeStation passes over what a scanner's folder holds beside its stations. A damaged scan is taken, so that
// the survey stops at it.
func (f *folder) takeStation(path string) {
	isText := rank(path, textEndings) >= 0
	if !isText && rank(path, []string{".tzf"}) < 0 {
		f.scans = append(f.scans, path)
		return
	}
	contents, err := peek(path)
	switch {
	case err != nil && isText:
		f.passOver(path, "it cannot be read as a scan")
	case err == nil && contents.TZF != nil && !contents.TZF.IsDome():
		f.passOver(path, "it is an area scan")
	default:
		f.scans = append(f.scans, path)
	}
}

func peek(path string) (format.Contents, error) {
	file, err := os.Open(path)
	if err != nil {
		return format.Contents{}, err
	}
	defer file.Close()
	return format.Open(file)
}

func (f *folder) passOver(path, why string) {
	f.notes = append(f.notes, fmt.Sprintf("Passed over %s: %s.", path, why))
}

func (f *folder) isOther(path string) bool {
	this, _ := os.Stat(path)
	return slices.ContainsFunc(f.others, func(other string) bool {
		that, _ := os.Stat(other)
		return os.SameFile(this, that) // false if either is absent
	})
}

// isResult reports whether a cloud was written by an earlier survey.
func isResult(path string) bool {
	for _, name := range []string{handover.MergedFile, handover.ProjectFile} {
		if prefix, is := strings.CutSuffix(path, name); is {
			_, err := os.Stat(prefix + handover.RegistrationFile)
			return err == nil
		}
	}
	return false
}

var digits = regexp.MustCompile(`\d+`)

// sortKey puts scan2 before Scan10.
func sortKey(entry fs.DirEntry) string {
	return digits.ReplaceAllStringFunc(strings.ToLower(entry.Name()), func(number string) string {
		return fmt.Sprintf("%20s", number)
	})
}
