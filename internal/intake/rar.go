package intake

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/nwaples/rardecode/v2"
)

func (u *unpacker) listRar(content io.Reader) error {
	reader, err := rardecode.NewReader(content, rardecode.MaxDictionarySize(maxDictionary))
	if err != nil {
		return rarCause(err)
	}
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = u.addRarFile(header, reader)
		}
		if err != nil {
			return rarCause(err)
		}
	}
}

func (u *unpacker) addRarFile(header *rardecode.FileHeader, content io.Reader) error {
	file := &packedFile{name: header.Name, link: header.LinkTarget, mode: header.Mode() & (fs.ModeDir | fs.ModeSymlink)}
	switch {
	case header.Encrypted:
		return errLocked
	case header.LinkType == rardecode.LinkTypeHardLink, header.LinkType == rardecode.LinkTypeFileCopy:
		file.isHardLink, content = true, nil
	case header.LinkType != rardecode.LinkTypeNone:
		file.mode, content = fs.ModeSymlink, nil
	case header.IsDir:
		content = nil
	case header.UnKnownSize:
		content = &meter{r: content, name: header.Name, budget: u.budget}
	default:
		file.size = header.UnPackedSize
	}
	if header.Version > 0 {
		// An older version of a file that is there too, named as unrar names it.
		file.name = fmt.Sprintf("%s;%d", file.name, header.Version)
	}
	return u.add(file, content)
}

func rarCause(err error) error {
	switch {
	case errors.Is(err, rardecode.ErrArchiveEncrypted), errors.Is(err, rardecode.ErrArchivedFileEncrypted):
		return errLocked
	case errors.Is(err, rardecode.ErrMultiVolume), errors.Is(err, rardecode.ErrBadVolumeNumber), errors.Is(err, rardecode.ErrInvalidFileBlock):
		return errVolume
	case errors.Is(err, rardecode.ErrDictionaryTooLarge):
		return errDictionary
	case errors.Is(err, rardecode.ErrUnsupportedDecoder):
		return refusal("packed by a version of RAR that is not read; pack it as a zip")
	}
	return err
}
