package contents

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"gradestream/internal/text"
)

// maxGrowth bounds what constants add to a file, since a long one may be used many times.
const maxGrowth = 16 << 20

func fillIn(constants *strings.Replacer, content string) (io.Reader, error) {
	filled := &boundedBuffer{limit: len(content) + maxGrowth}
	_, err := constants.WriteString(filled, content)
	return &filled.content, err
}

type boundedBuffer struct {
	content bytes.Buffer
	limit   int
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.content.Len()+len(data) > b.limit {
		return 0, fmt.Errorf("the package's constants add more to it than the limit of %s", text.Size(maxGrowth))
	}
	return b.content.Write(data)
}
