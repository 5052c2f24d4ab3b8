package wire

import "gradestream/internal/grading"

// resultVersion is the lowest version that a result needs: none has a later feature.
const resultVersion = 1

// AppendResult sets a result's version, and appends it as JSON.
func AppendResult(dst []byte, result *grading.Result) ([]byte, error) {
	result.Version = resultVersion
	return appendResult(dst, result)
}

// DecodeResult reads a result of any version that this release knows. It does not refer to data.
func DecodeResult(data []byte) (*grading.Result, error) {
	result, err := unmarshalResult(data)
	if err != nil {
		return nil, Result.whyUndecodable(data, err)
	}
	if err := Result.Check(result.Version); err != nil {
		return nil, err
	}
	return result, nil
}
