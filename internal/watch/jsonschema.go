package watch

import _ "embed"

// JSONSchema describes a targets file, for editors.
//
//go:embed targets.schema.json
var JSONSchema string
