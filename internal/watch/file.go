package watch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reweave/reweave/internal/yamlfile"
	"github.com/reweave/reweave/schema"
)

// maxFileSize is far over any real targets file. It turns away a data file that was named by mistake.
const maxFileSize = 16 << 20

// Load reads a targets file. The paths in it count from its own folder.
func Load(path string) ([]*Target, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	targets, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, t := range targets {
		t.anchor(folder)
	}
	return targets, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read targets: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("read targets: %w", err)
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is over %d MiB, which is too large for a targets file", path, maxFileSize>>20)
	}
	return data, nil
}

func isRelativePath(location string) bool {
	return location != "" && !filepath.IsAbs(location) && !strings.Contains(location, "://") && !strings.HasPrefix(location, "${")
}

// anchor makes the target's paths absolute, so that it means the same from any working folder.
func (t *Target) anchor(folder string) {
	absolute := func(location string) string {
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(location, "~/") {
			return filepath.Join(home, location[2:])
		}
		if isRelativePath(location) {
			return filepath.Join(folder, location)
		}
		return location
	}
	t.URLs, t.Sitemaps = mapped(t.URLs, absolute), mapped(t.Sitemaps, absolute)
	for i, s := range t.Sinks {
		t.Sinks[i].File, t.Sinks[i].Credentials = absolute(s.File), absolute(s.Credentials)
	}
}

// Parse reads a YAML or JSON map of ids to targets, and validates them. An empty file has none.
func Parse(data []byte) ([]*Target, error) {
	documents, err := yamlfile.Parse(data)
	if err != nil && !errors.Is(err, yamlfile.ErrEmpty) {
		return nil, err
	}
	var targets []*Target
	lines := map[string]int{}
	for _, root := range documents {
		if root.Kind != yaml.MappingNode {
			return nil, yamlfile.Errorf(root, "a targets file is ids, each with its url and other keys indented below it")
		}
		for pair := range slices.Chunk(root.Content, 2) {
			id, settings := pair[0].Value, pair[1]
			if isShared(id, settings) {
				continue
			}
			if line, known := lines[id]; known {
				return nil, yamlfile.Errorf(pair[0], "target %q is given twice, first on line %d", id, line)
			}
			t, err := decode(pair[0], settings, false)
			if err != nil {
				return nil, err
			}
			targets, lines[id] = append(targets, t), pair[0].Line
		}
	}
	return targets, distinctTables(targets)
}

// isShared tells an entry that only holds anchors for others, or names the file's JSON Schema, from a target.
func isShared(id string, settings *yaml.Node) bool {
	hasURL := yamlfile.Lookup(settings, "url") != nil || yamlfile.Lookup(settings, "urls") != nil || yamlfile.Lookup(settings, "sitemap") != nil
	return id == "$schema" || !hasURL && (strings.HasPrefix(id, "x-") || settings.Anchor != "")
}

// ParseUntrusted reads one target's settings, as they come from a client of a server.
func ParseUntrusted(id string, data []byte) (*Target, error) {
	documents, err := yamlfile.Parse(data)
	if err != nil {
		return nil, err
	}
	if len(documents) > 1 {
		return nil, yamlfile.Errorf(documents[1], "a second target starts here; give one")
	}
	return decode(&yaml.Node{Value: id, Line: 1}, documents[0], true)
}

// settings are a target's keys as people write them.
type settings struct {
	Target
	OwnID    string   `json:"id"`
	MoreURLs []string `json:"urls"`
	// The schema reads these itself.
	RawFields   *yaml.Node `json:"fields"`
	FieldSchema *yaml.Node `json:"field_schema"`
	RawExamples *yaml.Node `json:"examples"`
	// Cadence is 3tears-scrape's word for a schedule, and may be anything.
	Cadence string `json:"cadence"`
	// These are 3tears-scrape's too, and settle what reweave works out for itself.
	RateLimitKey string `json:"rate_limit_key"`
	ForceImages  bool   `json:"force_images"`
	MergeRows    bool   `json:"merge_wrapped_table_rows"`
}

func decode(key, node *yaml.Node, untrusted bool) (*Target, error) {
	if node.Kind != yaml.MappingNode {
		return nil, yamlfile.Errorf(key, "%q is taken for a target's id, and needs its url and other keys indented below it", key.Value)
	}
	if first := node.Content; key.Value == "targets" && len(first) > 0 && yamlfile.Lookup(first[1], "url") != nil {
		return nil, yamlfile.Errorf(key, "the ids stand at the top of the file, with no key above them")
	}
	var given settings
	if err := yamlfile.Decode(node, &given); err != nil {
		return nil, err
	}
	t := &given.Target
	t.ID, t.Untrusted, t.URLs = cmp.Or(key.Value, given.OwnID), untrusted, mapped(append(t.URLs, given.MoreURLs...), strings.TrimSpace)
	if len(t.URLs) == 0 {
		t.URLs = slices.Clone(t.Sitemaps)
	}
	if given.OwnID != "" && given.OwnID != t.ID {
		return nil, yamlfile.Errorf(key, "target %q has another id inside it, %q", t.ID, given.OwnID)
	}
	var err error
	if t.Schema, err = schema.FromNode(node); err != nil {
		return nil, err
	}
	if given.FieldSchema != nil && t.MultiRow == nil {
		t.MultiRow = new(false)
	}
	if _, err := ParseSchedule(given.Cadence); err == nil {
		t.Schedule = cmp.Or(t.Schedule, given.Cadence)
	}
	if _, err := ParseSchedule(t.Schedule); err != nil {
		return nil, yamlfile.Errorf(yamlfile.Lookup(node, "schedule"), "%w", err)
	}
	if err := t.Validate(); err != nil {
		return nil, yamlfile.Errorf(key, "%w", err)
	}
	return t, nil
}

// distinctTables refuses two targets that would each overwrite one file with their records.
func distinctTables(targets []*Target) error {
	owners := map[string]string{}
	for _, t := range targets {
		for _, s := range t.Sinks {
			if !s.holdsTable() {
				continue
			}
			path := filepath.Clean(withID(s.File, t.ID))
			if slices.ContainsFunc(t.URLs, func(location string) bool { return filepath.Clean(location) == path }) {
				return fmt.Errorf("target %q would overwrite its own source, %s", t.ID, path)
			}
			if owner := cmp.Or(owners[path], t.ID); owner != t.ID {
				return fmt.Errorf("targets %q and %q would overwrite each other's records in %s; put %s in its name", owner, t.ID, path, targetMark)
			}
			owners[path] = t.ID
		}
	}
	return nil
}
