package intake

import (
	"io"
	"io/fs"
	"math"

	"github.com/bodgit/sevenzip"
)

func (u *unpacker) listSevenZip(content *io.SectionReader) error {
	isEmpty, err := checkSevenZip(content, u.budget)
	if err != nil || isEmpty {
		return err
	}
	reader, err := sevenzip.NewReader(content, content.Size())
	if err != nil {
		return err
	}
	// In this order, each file of a solid block takes over the decoder of the one before.
	for _, file := range reader.File {
		if err := u.addSevenZipFile(file); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) addSevenZipFile(file *sevenzip.File) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	packed := &packedFile{
		name: file.Name, isUTF8: true, mode: file.Mode() & (fs.ModeDir | fs.ModeSymlink), size: int64(min(file.UncompressedSize, math.MaxInt64)),
	}
	return u.add(packed, &checkedReader{r: content, left: packed.size, want: file.CRC32, mayLackSum: true})
}
