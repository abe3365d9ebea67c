package direct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/download"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/longcall"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

func (t *tools) downloadTools() []mcpserver.Tool {
	const which = " Give scan_file_id or scan_uuid. The default name is "
	return []mcpserver.Tool{
		mcpserver.NewTool(mcpserver.Decl{
			Name:  "scanner_download_scanfile",
			Title: "Download a scan",
			Hints: writes,
			Description: "Copies a scan's .tzf file into the download directory, and judges from the file whether the " +
				"sweep is whole." + which +
				"scan-ID.tzf, by whichever was given. If pending is true the download goes on: repeat the call to collect it.",
		}, t.downloadScan),
		mcpserver.NewTool(mcpserver.Decl{
			Name:  "scanner_download_preview",
			Title: "Download and show a preview",
			Hints: writes,
			Description: "Copies a scan's preview into the download directory and shows it: " +
				"a grey panorama with the zenith at the top, " +
				"whose left and right edges meet if it is a dome." + which + "scan-ID-preview.jpg.",
		}, t.downloadPreview),
	}
}

type downloadArgs struct {
	FileID *int   `json:"scan_file_id,omitempty" min:"0" desc:"The scanFileId from scanner_scans. It shifts when a scan is deleted."`
	UUID   string `json:"scan_uuid,omitempty" max:"64" desc:"The scanUUID, which never changes."`
	download.Target
}

type saved struct {
	FileID  int    `json:"scanFileId"`
	Bytes   int64  `json:"bytes"`
	Path    string `json:"path"`
	File    string `json:"file" desc:"Its name on the scanner."`
	Partial *bool  `json:"partial,omitempty" desc:"Whether the sweep was stopped early. Absent if that is not known."`
	Note    string `json:"note,omitempty"`
	Pending bool   `json:"pending,omitempty" desc:"The download is still running, and there is no file yet."`
	origin
}

func (t *tools) downloadScan(ctx context.Context, args downloadArgs) (saved, error) {
	return t.download(ctx, args, scanner.Points, ".tzf")
}

func (t *tools) download(ctx context.Context, args downloadArgs, part scanner.Part, ending string) (saved, error) {
	if (args.FileID == nil) == (args.UUID == "") {
		return saved{}, errors.New("give either scan_file_id or scan_uuid; scanner_scans lists both")
	}
	id := args.UUID
	if args.FileID != nil {
		id = fmt.Sprint(*args.FileID)
	}
	name := cmp.Or(args.Filename, "scan-"+id+ending)
	file, err := t.locate(ctx, args)
	if err != nil {
		return saved{}, err
	}
	result, done, err := t.downloads.Do(ctx, t.workers, longcall.Work[saved]{
		Key:     longcall.Key(part, args),
		Inputs:  identity(file),
		Outputs: func(s saved) []string { return []string{s.Path} },
		Run:     func(ctx context.Context) (saved, error) { return t.fetch(ctx, args, file, part, name) },
	})
	result.FileID = file.ID
	result.File = file.Name
	result.Pending = !done
	result.origin = t.origin()
	return result, err
}

func (t *tools) fetch(
	ctx context.Context,
	args downloadArgs,
	file scanner.File,
	part scanner.Part,
	name string,
) (s saved, err error) {
	s.Path, s.Bytes, err = download.Save(ctx, t.Downloads, name, args.Overwrite, func(w *download.Writer) error {
		if part == scanner.Preview {
			_, err := t.scanner.Download(ctx, file, part, w)
			return err
		}
		if args.Filename == "" && t.holdsAnotherScan(name, file) {
			return fmt.Errorf(
				"%s holds another scan, which had this id before a delete; give a filename, or download by scan_uuid",
				name,
			)
		}
		return t.fetchPoints(ctx, file, w, &s)
	})
	if s.Partial == nil && t.knownPartial(file) {
		s.Partial = new(true)
	}
	return s, err
}

// fetchPoints keeps a file that it cannot judge, since another program may be able to read it.
func (t *tools) fetchPoints(ctx context.Context, file scanner.File, w *download.Writer, s *saved) error {
	if err := w.Expect(file.Size); err != nil {
		return err
	}
	size, err := t.scanner.Download(ctx, file, scanner.Points, w)
	if err != nil {
		return err
	}
	coverage, err := t.judge(ctx, file, w, size)
	switch {
	case err != nil:
		s.Note = fmt.Sprintf("Whether the sweep is whole is not known, since the file cannot be read: %v", err)
	case coverage.Whole():
		s.Partial = new(false)
	default:
		s.Partial = new(true)
		s.Note = partialNote(coverage)
	}
	return nil
}

func (t *tools) locate(ctx context.Context, args downloadArgs) (scanner.File, error) {
	if args.FileID == nil {
		return t.scanner.FileOf(ctx, args.UUID)
	}
	file, err := t.scanner.File(ctx, *args.FileID)
	file.ID = *args.FileID
	return file, t.explainFileID(ctx, file.ID, err)
}

// explainFileID says which field to use when the scanner has no file of that id.
func (t *tools) explainFileID(ctx context.Context, id int, err error) error {
	refusal, ok := errors.AsType[*httplink.StatusError](err)
	if !ok || refusal.Status != http.StatusNotFound {
		return err
	}
	scans, _ := t.scanner.Scans(ctx) // without them, the general advice will do
	for _, s := range scans {
		if s.ID != nil && *s.ID == id && s.FileID != nil {
			const text = "scan_file_id takes a scan's scanFileId, not its id: for %s, whose id is %d, that is %d (%w)"
			return fmt.Errorf(text, s.File.Name, id, *s.FileID, err)
		}
	}
	return fmt.Errorf("no scan has the scanFileId %d; scanner_scans lists that field, which is not id (%w)", id, err)
}

// holdsAnotherScan keeps a default name from costing the only copy of a deleted scan.
func (t *tools) holdsAnotherScan(name string, file scanner.File) bool {
	f, err := t.Downloads.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	_, scanErr := format.Open(f)
	size, err := f.Seek(0, io.SeekEnd)
	return scanErr == nil && err == nil && size != file.Size
}

func (t *tools) downloadPreview(ctx context.Context, args downloadArgs) (mcpserver.Content, error) {
	s, err := t.download(ctx, args, scanner.Preview, "-preview.jpg")
	content := mcpserver.Content{mcpserver.JSON(s)}
	if err != nil || s.Pending {
		return content, err
	}
	file, picture, err := showPreview(ctx, s.Path)
	if err != nil {
		note := fmt.Sprintf("%s was saved, but cannot be shown: %v", filepath.Base(s.Path), err)
		return append(content, mcpserver.Text(note)), nil
	}
	const sizes = "The file is %d x %d px and is shown at %d x %d. scanner_preview_to_angles takes the file's " +
		"pixels: multiply what you see by %.4g."
	factor := float64(file.Width) / float64(picture.Width)
	note := fmt.Sprintf(sizes, file.Width, file.Height, picture.Width, picture.Height, factor)
	return append(content, mcpserver.Image(picture), mcpserver.Text(note)), nil
}

// showPreview returns a saved preview as it is, and as clients take it.
func showPreview(ctx context.Context, path string) (file, shown canvas.Picture, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		file, err = canvas.Read(data)
	}
	if err == nil {
		shown, err = download.Show(ctx, file, canvas.JPEG(85))
	}
	return file, shown, err
}
