package text

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// FromLegacy reads bytes that are not UTF-8 in their LegacyEncoding.
func FromLegacy(data []byte, western *charmap.Charmap) []byte {
	decoded, _ := LegacyEncoding(data, western).NewDecoder().Bytes(data) // Every byte has a meaning or a stand-in.
	return decoded
}

// LegacyEncoding is GBK for bytes that look like it, and else a western code page.
func LegacyEncoding(data []byte, western *charmap.Charmap) encoding.Encoding {
	if looksLikeGBK(data) {
		if decoded, err := simplifiedchinese.GBK.NewDecoder().Bytes(data); err == nil && !bytes.ContainsRune(decoded, utf8.RuneError) {
			return simplifiedchinese.GBK
		}
	}
	return western
}

// looksLikeGBK asks that half the pairs be common Chinese characters, since an
// accented letter with a plain one after it is a valid pair too.
func looksLikeGBK(data []byte) bool {
	// Past GB 2312's first level lie rare characters, and pairs of small western letters such as öß.
	const firstCommon, lastCommonLead = 0xa1, 0xd7
	pairs, common := 0, 0
	for i := 0; i < len(data); i++ {
		if data[i] < utf8.RuneSelf {
			continue
		}
		i++
		if i == len(data) {
			return false
		}
		pairs++
		if data[i-1] >= firstCommon && data[i-1] <= lastCommonLead && data[i] >= firstCommon {
			common++
		}
	}
	// A run of no-break spaces is made of valid pairs as well.
	return 2*common >= pairs && !bytes.Contains(data, []byte("\xa0\xa0"))
}
