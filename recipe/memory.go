package recipe

// Profile is what the validated runs of one recipe version looked like, across all of its pages.
// Its counts are halved from time to time, so that it follows a slow drift.
type Profile struct {
	Runs   int            `json:"runs"`
	Fields []FieldProfile `json:"fields"`
	// Unclaimed is the largest share of look-alike rows that a validated run left out.
	Unclaimed float64 `json:"unclaimed,omitempty"`
	// SaysEmpty is for a template that has words such as "no results" on it even when it has records.
	SaysEmpty bool `json:"says_empty,omitempty"`
	// SaysTrouble is for one that always has words of an error on it, such as a form's hidden message.
	SaysTrouble bool `json:"says_trouble,omitempty"`
	// ShowedAll is for a listing that neither counted nor offered more records than it showed.
	ShowedAll bool `json:"showed_all,omitempty"`
	// Quirks name the oddities that the rows have had from the start, and that are therefore no doubts. They and the
	// fields' count only with KnowsQuirks.
	Quirks      []string `json:"quirks,omitempty"`
	KnowsQuirks bool     `json:"knows_quirks,omitempty"`
	// Headers are the table headers that have been seen, so that a new one is mentioned once.
	Headers []string `json:"headers,omitempty"`
	// Skeleton is a sketch of the template's markup, which tells a redesign from a page that lacks a value.
	Skeleton []uint32 `json:"skeleton,omitempty"`
}

// Field returns the named field's profile, or nil.
func (p *Profile) Field(name string) *FieldProfile {
	if p == nil {
		return nil
	}
	for i := range p.Fields {
		if p.Fields[i].Name == name {
			return &p.Fields[i]
		}
	}
	return nil
}

// FieldProfile is what one field's values looked like.
type FieldProfile struct {
	Name string `json:"name"`
	// Seen counts records. Of those, Filled had a value, and Unparsed had text that was not of the field's type.
	Seen     int `json:"seen"`
	Filled   int `json:"filled"`
	Unparsed int `json:"unparsed,omitempty"`
	// Struck counts values that were shown struck through, and Disputed those that the locators differed on.
	Struck   int `json:"struck,omitempty"`
	Disputed int `json:"disputed,omitempty"`
	// Blank counts the runs in which the whole column was blank.
	Blank int `json:"blank,omitempty"`
	// Samples are some of the values, as text.
	Samples []string `json:"samples,omitempty"`
	// Items is the usual length of a list.
	Items int `json:"items,omitempty"`
	// Quirks name the oddities that the values have had from the start.
	Quirks []string `json:"quirks,omitempty"`
	// Dress is set for a listing's field whose elements were all marked alike. OfTag is the most elements with its tag that a row had.
	Dress *Dress `json:"dress,omitempty"`
	OfTag int    `json:"of_tag,omitempty"`
}

// Dress is what sets an element apart from the others in its row.
type Dress struct {
	Tag   string `json:"tag"`
	Class string `json:"class,omitempty"`
	// Within is its parent's class, and Icon that of a picture before its text.
	Within string `json:"within,omitempty"`
	Icon   string `json:"icon,omitempty"`
	// Term is the label of a definition.
	Term string `json:"term,omitempty"`
}

// History is what one source gave when it was last validated.
type History struct {
	// Rows is how many records it gave.
	Rows int `json:"rows"`
	// Closed says that the page ended with its closing tags.
	Closed bool `json:"closed,omitempty"`
	// Columns holds some of those records, as text: for each field, its values in the order of the records.
	Columns map[string][]string `json:"columns"`
}
