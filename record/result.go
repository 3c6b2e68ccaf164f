package record

import (
	"strings"

	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/schema"
)

// Status says how far a result can be trusted.
type Status string

// The statuses.
const (
	Validated   Status = "validated"    // the records are right, as far as all evidence goes
	Failed      Status = "failed"       // the page arrived, and the fields are not on it
	NeedsReview Status = "needs_review" // a best guess; Reason names the doubt
	Blocked     Status = "blocked"      // the page never arrived
)

// Action says what happened to the recipe.
type Action string

// The actions.
const (
	Learned Action = "learned"
	Reused  Action = "reused"
	Healed  Action = "healed"
	None    Action = "none"
)

// Result is the answer for one page.
type Result struct {
	URL    string `json:"url"`
	Status Status `json:"status"`
	// Reason is empty, and null in JSON, for a validated result.
	Reason     string     `json:"reason"`
	Action     Action     `json:"action"`
	Recipe     *RecipeRef `json:"recipe"`
	Records    []Record   `json:"records"`
	Problems   []Problem  `json:"problems"`
	ModelCalls int        `json:"model_calls"`
	// ModelTokens is what those calls used, as the provider counted it.
	ModelTokens Tokens `json:"model_tokens,omitzero"`
	// Enrichment has a model's notes on the page, when they were asked for. Nothing verifies them.
	Enrichment map[string]string `json:"enrichment_notes,omitempty"`
	// Doubts are the parts of Reason, each with what would settle it.
	Doubts []Doubt `json:"doubts,omitempty"`
	// Notes are worth knowing and change nothing, such as a new column on the page.
	Notes []string `json:"notes,omitempty"`
	// Places has one entry a record, when an explanation was asked for.
	Places [][]Place `json:"places,omitempty"`
	// Fields are the records' fields: the caller's, or the discovered ones.
	Fields []schema.Field `json:"-"`
}

// Tokens counts what was sent to a model, and what it answered.
type Tokens struct {
	Input  int `json:"input"`
	Output int `json:"output"`
}

// Add counts more tokens.
func (t *Tokens) Add(more Tokens) { t.Input, t.Output = t.Input+more.Input, t.Output+more.Output }

// RecipeRef names the recipe version that read a page.
type RecipeRef struct {
	ID      string `json:"id"`
	Version int    `json:"version"`
}

// Problem is a value or a row that stands on the page but not in the records.
type Problem struct {
	// Row counts the page's rows from 1, those left out included.
	Row     int    `json:"row,omitempty"`
	Field   string `json:"field,omitempty"`
	Raw     string `json:"raw,omitempty"`
	Message string `json:"message"`
}

// Doubt is one reason not to trust a result.
type Doubt struct {
	// Kind is a short stable word for the sort of doubt, such as "rival_column".
	Kind    string `json:"kind"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	// Options are the readings that reweave is torn between, its own guess first.
	Options []Option `json:"options,omitempty"`
}

// Option is one possible reading, and the setting that would choose it.
type Option struct {
	Label   string   `json:"label,omitempty"`
	Samples []string `json:"samples,omitempty"`
	Setting Setting  `json:"setting"`
	Value   string   `json:"value"`
}

// Setting names a part of the schema that settles a doubt.
type Setting string

// The settings.
const (
	SetColumn    Setting = "column"     // Value is a label for the doubt's field
	SetExample   Setting = "example"    // Value is an example for the doubt's field
	SetTable     Setting = "table"      // Value is for Schema.Table
	SetDateOrder Setting = "date_order" // Value is for Schema.DateOrder
	SetDecimal   Setting = "decimal"    // Value is for Schema.Decimal
)

// Place says where a value stands in its source.
type Place struct {
	Field string `json:"field"`
	// Raw is the text that the value was read from.
	Raw string `json:"raw"`
	// Path is a CSS selector in HTML, and a path of keys in JSON and XML.
	Path  string `json:"path,omitempty"`
	Sheet string `json:"sheet,omitempty"`
	Page  int    `json:"page,omitempty"`
	Cell  string `json:"cell,omitempty"`
}

// BlockedBy reports whether the page never arrived, for that cause.
func (r *Result) BlockedBy(cause page.Cause) bool {
	return r.Status == Blocked && strings.HasPrefix(r.Reason, string(cause))
}

// ReasonOf joins doubts into a result's reason.
func ReasonOf(doubts []Doubt) string {
	messages := make([]string, len(doubts))
	for i, doubt := range doubts {
		messages[i] = doubt.Message
	}
	return strings.Join(messages, "; ")
}
