package intake

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"io/fs"
)

const tarBlock = 512

func isTar(head []byte) bool {
	const magicAt = 257
	if len(head) < tarBlock {
		return false
	}
	if bytes.HasPrefix(head[magicAt:], []byte("ustar\x00")) || bytes.HasPrefix(head[magicAt:], []byte("ustar  \x00")) {
		return true
	}
	// The oldest format has only its checksum to be known by.
	_, err := tar.NewReader(bytes.NewReader(head)).Next()
	return err == nil
}

func (u *unpacker) listTar(stream io.Reader) error {
	u.isTar = true
	metered := &meter{r: stream, name: "its headers", budget: u.budget}
	reader := tar.NewReader(metered)
	for {
		before := u.budget.bytes
		metered.isPrepaid = false
		header, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF) && u.budget.bytes-before < tarBlock:
			// A whole tar ends in empty blocks. This one was cut between two files.
			return io.ErrUnexpectedEOF
		case errors.Is(err, io.EOF):
			// The checksum of a compressed tar comes last.
			_, err = io.Copy(io.Discard, metered)
			return err
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return err
		}
		metered.isPrepaid = true
		file := &packedFile{name: header.Name, link: header.Linkname}
		var content io.Reader
		switch header.Typeflag {
		case tar.TypeXGlobalHeader, 'V': // Git's commit id, and a volume's label.
			continue
		case 'M':
			return errVolume
		case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
			file.size, content = header.Size, reader
		case tar.TypeDir, 'D': // The second is a folder in an incremental backup.
			file.mode = fs.ModeDir
		case tar.TypeSymlink:
			file.mode = fs.ModeSymlink
		case tar.TypeLink:
			file.isHardLink = true
		default:
			file.mode = fs.ModeIrregular
		}
		if err := u.add(file, content); err != nil {
			return err
		}
	}
}
