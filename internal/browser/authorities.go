package browser

import (
	"encoding/pem"
	"os"
)

// certificates returns the DER of each certificate in a PEM or DER file.
func certificates(path string) (found [][]byte, err error) {
	if path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			found = append(found, block.Bytes)
		}
	}
	if found == nil {
		found = append(found, text)
	}
	return found, nil
}
