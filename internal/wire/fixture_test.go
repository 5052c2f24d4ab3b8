package wire

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
)

// The fixture has every field of its format, so none can be renamed or dropped unnoticed. Fields may be added to it.
func TestAManifestOfFormat2OpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/manifest-2-every-field.json")
	if err != nil {
		t.Fatal(err)
	}
	manifest, err := DecodeManifest(stored)
	if err != nil {
		t.Fatal(err)
	}
	var want bytes.Buffer
	if err := json.Compact(&want, stored); err != nil {
		t.Fatal(err)
	}
	if got := EncodeManifest(manifest); !bytes.Equal(got, want.Bytes()) {
		t.Errorf("got  %s\nwant %s", got, &want)
	}
}
