package replay

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
)

// A part's payload says in one byte how the rest of it is packed.
const (
	packedPlain = iota
	packedDeflate
)

const (
	worthDeflating = 256
	// maxSteps and maxSnapshot bound a part once it is unpacked.
	maxSteps    = 1 << 20
	maxSnapshot = 65 << 20
)

// packer keeps its compressor, which takes a megabyte to make.
type packer struct{ deflater *flate.Writer }

func (p *packer) append(dst, plain []byte) []byte {
	if len(plain) >= worthDeflating {
		packed := bytes.NewBuffer(append(dst, packedDeflate))
		if p.deflater == nil {
			p.deflater, _ = flate.NewWriter(nil, flate.BestSpeed) // the level is valid
		}
		p.deflater.Reset(packed)
		_, _ = p.deflater.Write(plain) // a buffer takes all
		if _ = p.deflater.Close(); packed.Len()-len(dst) <= len(plain) {
			return packed.Bytes()
		}
	}
	return append(append(dst, packedPlain), plain...)
}

func (p part) unpack(limit int) (plain []byte, err error) {
	switch {
	case len(p.packed) == 0 || p.packed[0] > packedDeflate:
		err = errUnreadable
	case p.packed[0] == packedPlain:
		plain = p.packed[1:]
	default:
		plain, err = io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(p.packed[1:])), int64(limit)+1))
	}
	if len(plain) > limit {
		err = fmt.Errorf("a chunk unpacks to more than %d MiB", limit>>20)
	}
	return plain, err
}
