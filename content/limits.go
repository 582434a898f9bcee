package content

import "fmt"

// MaxBytes is the most input that one document, or all those of a set together, may take.
const MaxBytes = 64 << 20

const (
	maxDepth = 256 // arrays and objects inside one another

	// The files that are not documents: each, and all together.
	maxFileBytes  = 256 << 20
	maxFilesBytes = 1 << 30

	// Links can make a small folder look endless.
	maxEntries     = 100_000
	maxFolderDepth = 64
)

var (
	errTooLarge      = fmt.Errorf("takes the content past its limit of %d MiB", MaxBytes>>20)
	errFileTooLarge  = fmt.Errorf("is larger than %d MiB, or takes the content's files past %d MiB", maxFileBytes>>20, maxFilesBytes>>20)
	errTooDeep       = fmt.Errorf("arrays and objects nest more than %d deep", maxDepth)
	errTooMany       = fmt.Errorf("more than %d files and folders", maxEntries)
	errFolderTooDeep = fmt.Errorf("folders nest more than %d deep", maxFolderDepth)
)
