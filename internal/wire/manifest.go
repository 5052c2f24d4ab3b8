package wire

import (
	"fmt"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
)

// EncodeManifest sets a manifest's version to the lowest that it needs, and returns its JSON.
// So earlier workers can judge it if they know its features, and a command
// that an earlier release ran gives the same bytes, by which its batch is resumed.
func EncodeManifest(manifest *grading.Manifest) []byte {
	manifest.Version = 1
	return Encode(manifest)
}

// ManifestDigest names a manifest by its content, whatever its version.
func ManifestDigest(manifest *grading.Manifest) string {
	content := *manifest
	content.Version = 0
	return blob.Of(Encode(&content)).Hash
}

// DecodeManifest reads a manifest of any version that this release knows.
func DecodeManifest(data []byte) (*grading.Manifest, error) {
	manifest, err := Decode(Manifest, data, func(m *grading.Manifest) int { return m.Version })
	if err != nil {
		return nil, err
	}
	return manifest, restoreKinds(manifest)
}

// restoreKinds states the kind of each submission and part, which JSON gives only by the keys that it has.
func restoreKinds(manifest *grading.Manifest) error {
	for i := range manifest.Submissions {
		switch submission := &manifest.Submissions[i]; {
		case submission.Ungraded != "":
			submission.Kind = grading.UngradedPart
		case submission.Program != nil:
			submission.Kind = grading.ProgramPart
		default:
			submission.Kind = grading.AnswerPart
		}
	}
	for _, task := range manifest.Tasks {
		for i := range task.Parts {
			switch part := &task.Parts[i]; {
			case manifest.Kind == grading.Solve:
				part.Kind = grading.SolvePart
			case part.Submission < 0 || part.Submission >= len(manifest.Submissions):
				return fmt.Errorf("%w: a task is for a submission that it lacks", ErrDamaged)
			default:
				part.Kind = manifest.Submissions[part.Submission].Kind
			}
		}
	}
	return nil
}
