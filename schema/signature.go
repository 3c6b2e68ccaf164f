package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

// Signature is a short key that is equal for schemas with the same field names, types and MultiRow, whatever the
// fields' order. Stored recipes are found by it, so it must be the same in every release.
func (s Schema) Signature() string {
	rows := "any"
	if s.MultiRow != nil {
		rows = strconv.FormatBool(*s.MultiRow)
	}
	sum := sha256.Sum256([]byte(rows + fieldsSignature(s.Fields)))
	return hex.EncodeToString(sum[:16])
}

func fieldsSignature(fields []Field) string {
	parts := make([]string, len(fields))
	for i, field := range fields {
		parts[i] = strconv.Itoa(len(field.Name)) + ":" + field.Name + ":" + string(field.typeOrDefault()) + fieldsSignature(field.Fields)
	}
	slices.Sort(parts)
	return "(" + strings.Join(parts, ",") + ")"
}
