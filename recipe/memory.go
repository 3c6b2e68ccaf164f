package recipe

// Profile is what the validated runs of one recipe version looked like, across all of its pages.
type Profile struct {
	Runs   int            `json:"runs"`
	Fields []FieldProfile `json:"fields"`
}

// FieldProfile is what one field's values looked like.
type FieldProfile struct {
	Name string `json:"name"`
}

// History is what one source gave when it was last validated.
type History struct {
	// RowCounts are the record counts of the latest validated runs, the newest last.
	RowCounts []int `json:"row_counts"`
	// Records are some of the last good records, as text, by field name.
	Records []map[string]string `json:"records"`
}
