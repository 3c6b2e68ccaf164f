// Package office reads XLSX, XLS and DOCX files into an outline.
package office

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/reweave/reweave/internal/document/outline"
	"github.com/reweave/reweave/page"
)

// Archive is an opened zip file.
type Archive struct {
	files map[string]*zip.File // by name in lower case, since writers disagree with their own references
}

// OpenArchive opens a zip file that unpacks to at most limit bytes.
func OpenArchive(body []byte, limit int64) (*Archive, error) {
	reader, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written to disk
		return nil, fmt.Errorf("the XLSX, DOCX or zip file is damaged or cut short: %w", err)
	}
	a := &Archive{files: make(map[string]*zip.File, len(reader.File))}
	left := uint64(limit)
	for _, file := range reader.File {
		// The zip reader fails on a file that outgrows its stated size, so the stated sizes can be trusted.
		if file.UncompressedSize64 > left {
			return nil, TooLargeUnpacked(limit)
		}
		left -= file.UncompressedSize64
		if file.Flags&1 != 0 {
			return nil, errEncrypted
		}
		if name := strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/")); !strings.HasSuffix(name, "/") && !strings.HasPrefix(name, "__macosx/") {
			a.files[name] = file
		}
	}
	return a, nil
}

// TooLargeUnpacked is the error for a file that unpacks to more than limit bytes.
func TooLargeUnpacked(limit int64) error {
	return &page.Blocked{Cause: page.TooLarge, Detail: fmt.Sprintf("the file unpacks to more than %d bytes; raise --max-unpacked", limit)}
}

var errEncrypted = errors.New("the file is encrypted; save a copy without its password")

// OnlyFile returns the name and content of an archive's one file. The name is empty when it holds more.
func (a *Archive) OnlyFile() (name string, body []byte, err error) {
	if len(a.files) != 1 {
		return "", nil, nil
	}
	for name = range a.files {
		err = a.read(name, func(r io.Reader) (err error) {
			body, err = io.ReadAll(r)
			return err
		})
	}
	return name, body, err
}

// Read reads a workbook or a Word document.
func (a *Archive) Read(out *outline.Outline) error {
	links, err := a.relationsOf("")
	if err != nil {
		return err
	}
	main := links.ofType("officeDocument")
	for _, usual := range []string{"xl/workbook.xml", "word/document.xml"} {
		if a.files[usual] != nil {
			main = cmp.Or(main, usual)
		}
	}
	switch {
	case strings.HasSuffix(main, "workbook.xml"):
		return a.readWorkbook(main, out)
	case strings.HasPrefix(main, "word/"):
		return a.readWord(main, out)
	case main != "" || a.files["content.xml"] != nil:
		return errors.New("cannot read XLSB, OpenDocument or presentation files; save it as XLSX, DOCX or PDF")
	}
	return fmt.Errorf("the file is a zip archive of %d files; unpack it and give reweave the one to read", len(a.files))
}

func (a *Archive) read(name string, use func(io.Reader) error) error {
	file := a.files[strings.ToLower(name)]
	if file == nil {
		return fmt.Errorf("the file is damaged: its part %q is missing", name)
	}
	part, err := file.Open()
	if err == nil {
		err = errors.Join(use(part), part.Close())
	}
	if err != nil && !errors.Is(err, outline.ErrTooManyCells) {
		return fmt.Errorf("the file is damaged: part %q: %w", name, err)
	}
	return err
}

// decode fills a struct from a small part. A part that is absent leaves it as it is.
func decode[T any](a *Archive, name string, into *T) error {
	if a.files[strings.ToLower(name)] == nil {
		return nil
	}
	return a.read(name, func(r io.Reader) error { return xml.NewDecoder(r).Decode(into) })
}

// relations are a part's references to other parts and to web pages, by id.
type relations map[string]relation

type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
	Mode   string `xml:"TargetMode,attr"`
}

func (a *Archive) relationsOf(part string) (relations, error) {
	folder, name := path.Split(part)
	var list struct {
		Items []relation `xml:"Relationship"`
	}
	if err := decode(a, folder+"_rels/"+name+".rels", &list); err != nil {
		return nil, err
	}
	byID := make(relations, len(list.Items))
	for _, item := range list.Items {
		if absolute, ok := strings.CutPrefix(item.Target, "/"); ok && item.Mode != "External" {
			item.Target = absolute
		} else if item.Mode != "External" {
			item.Target = path.Join(folder, item.Target)
		}
		byID[item.ID] = item
	}
	return byID, nil
}

func (r relations) ofType(kind string) string {
	for _, item := range r {
		if path.Base(item.Type) == kind {
			return item.Target
		}
	}
	return ""
}

func (r relations) link(id string) *string {
	if item := r[id]; item.Mode == "External" {
		return &item.Target
	}
	return nil
}
