package intake

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"gradestream/internal/blob"
)

// maxHandInZip bounds each zip in somebody's hand-in, and what all of them unpack to.
const maxHandInZip = 128 << 20

// unzip puts the content of each zip in its place. A bad one is its owner's fault, and stops nobody else.
func (h *HandIn) unzip(env Env) error {
	if !slices.ContainsFunc(h.Files, File.isZip) {
		return nil
	}
	var files []File
	room := int64(maxHandInZip)
	for _, file := range h.Files {
		if !file.isZip() {
			files = append(files, file)
			continue
		}
		inside, err := unzipHandIn(file, env, &room)
		if errors.Is(err, blob.ErrSpool) {
			return err
		}
		if err != nil {
			file.Unusable = "a zip that cannot be used: " + err.Error()
			files = append(files, file)
		}
		for _, packed := range inside {
			if len(h.Files) > 1 {
				packed.Path = path.Join(Stem(file.Path), packed.Path)
			}
			files = append(files, packed)
		}
	}
	h.Files = files
	return nil
}

func (f File) isZip() bool { return f.Ext() == ".zip" && f.Unusable == "" }

// unzipHandIn takes what the zip unpacks to from room.
func unzipHandIn(file File, env Env, room *int64) ([]File, error) {
	packed, err := file.Open()
	if err != nil {
		return nil, bareCause(err)
	}
	defer packed.Close()
	ref, err := env.Spool.AddFrom(io.LimitReader(packed, maxHandInZip+1))
	if err != nil {
		return nil, err
	}
	if ref.Size > maxHandInZip {
		return nil, fmt.Errorf("larger than the limit of %d MiB", maxHandInZip>>20)
	}
	tree, err := openZip(file.Origin, env.Spool.Section(ref), max(*room, 0))
	if err != nil {
		return nil, err
	}
	if len(tree.Files) == 0 {
		return nil, errors.New("it is empty")
	}
	// Damage that showed only later would fail the whole command.
	for _, inside := range tree.Files {
		if inside.Unusable != "" || inside.target != inside.place {
			continue
		}
		if err := inside.Read(func(r io.Reader) error {
			size, err := io.Copy(io.Discard, r)
			*room -= size
			return err
		}); err != nil {
			return nil, fmt.Errorf("%s is damaged", inside.Path)
		}
	}
	return tree.Files, nil
}
