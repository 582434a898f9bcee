//go:build !js

package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"os"

	"github.com/coopkit/coopkit/coop/profile"
)

// bbolt trusts its file: damage can make it fault, loop, reuse a page that holds rows, or
// silently go back one commit. So the file is first read here, with every bound checked.
// These are the sizes and flags of bbolt's format 2.
const (
	boltMagic, boltVersion = 0xED0CDAED, 2

	headerSize, elementSize, metaSize, bucketSize = 16, 16, 64, 16

	branchPage, leafPage, metaPage, freelistPage = 0x01, 0x02, 0x04, 0x10
	bucketElement                                = 0x01

	maxDepth = 32
)

var order = binary.NativeEndian

// checker reads one file. Its methods return what is wrong with it.
type checker struct {
	file *os.File
	// claimed has the pages that the tree or the list of free ones holds.
	claimed []bool
	// buffers has one page for each depth.
	buffers [maxDepth][]byte
	// failed is an error of the system, which says nothing of the file.
	failed error
}

func verify(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	c := checker{file: file}
	if err = c.check(uint64(info.Size()) / pageSize); err == nil || c.failed != nil {
		return c.failed
	}
	return fmt.Errorf("%w: %s: %w", profile.ErrDamaged, fileName, err)
}

func (c *checker) check(pagesInFile uint64) error {
	if pagesInFile < 2 {
		return errors.New("it is too short")
	}
	meta, err := c.newestMeta()
	if err != nil {
		return err
	}
	root, freelist, pages := order.Uint64(meta[16:]), order.Uint64(meta[32:]), order.Uint64(meta[40:])
	if pages > pagesInFile || pages < 2 {
		return fmt.Errorf("it has %d of its %d pages", pagesInFile, pages)
	}
	c.claimed = make([]bool, pages)
	c.claimed[0], c.claimed[1] = true, true
	if err := errors.Join(c.checkRoot(root), c.checkFreelist(freelist)); err != nil {
		return err
	}
	for id, claimed := range c.claimed {
		if !claimed {
			return fmt.Errorf("page %d is neither used nor free", id)
		}
	}
	return nil
}

// newestMeta refuses a file unless both meta pages are whole. Each fits a sector, so no crash tears one.
func (c *checker) newestMeta() (newest []byte, err error) {
	for id := range uint64(2) {
		page := make([]byte, headerSize+metaSize)
		if err := c.read(page, id); err != nil {
			return nil, err
		}
		meta := page[headerSize:]
		if order.Uint64(page) != id || kindOf(page) != metaPage || !isSoundMeta(meta) {
			return nil, fmt.Errorf("page %d is not the head of a profile's database", id)
		}
		if newest == nil || order.Uint64(meta[48:]) > order.Uint64(newest[48:]) {
			newest = meta
		}
	}
	return newest, nil
}

func isSoundMeta(meta []byte) bool {
	sum := fnv.New64a()
	_, _ = sum.Write(meta[:metaSize-8])
	ourFormat := order.Uint32(meta) == boltMagic && order.Uint32(meta[4:]) == boltVersion && order.Uint32(meta[8:]) == pageSize
	return ourFormat && order.Uint64(meta[metaSize-8:]) == sum.Sum64()
}

// kindOf and countOf read a page's header.
func kindOf(page []byte) uint16 { return order.Uint16(page[8:]) }
func countOf(page []byte) int   { return int(order.Uint16(page[10:])) }

func (c *checker) read(into []byte, id uint64) error {
	_, err := c.file.ReadAt(into, int64(id)*pageSize)
	c.failed = errors.Join(c.failed, err)
	return err
}

func (c *checker) claim(id uint64) error {
	if id >= uint64(len(c.claimed)) || c.claimed[id] {
		return fmt.Errorf("page %d is beyond its end, or is used twice", id)
	}
	c.claimed[id] = true
	return nil
}

// page claims and reads a page with those that it overflows into.
func (c *checker) page(id uint64, depth int) ([]byte, error) {
	if depth >= maxDepth {
		return nil, errors.New("its tree is too deep")
	}
	if err := c.claim(id); err != nil {
		return nil, err
	}
	if c.buffers[depth] == nil {
		c.buffers[depth] = make([]byte, pageSize)
	}
	page := c.buffers[depth]
	if err := c.read(page, id); err != nil {
		return nil, err
	}
	if order.Uint64(page) != id {
		return nil, fmt.Errorf("page %d has another's number", id)
	}
	overflow := uint64(order.Uint32(page[12:]))
	if overflow == 0 {
		return page, nil
	}
	for i := range overflow {
		if err := c.claim(id + 1 + i); err != nil {
			return nil, err
		}
	}
	page = make([]byte, (1+overflow)*pageSize)
	return page, c.read(page, id)
}

func (c *checker) checkFreelist(id uint64) error {
	page, err := c.page(id, 0)
	if err != nil {
		return err
	}
	count, ids := uint64(countOf(page)), page[headerSize:]
	if count == 0xFFFF {
		count, ids = order.Uint64(ids), ids[8:]
	}
	if kindOf(page) != freelistPage || count > uint64(len(ids)/8) {
		return errors.New("its list of free pages cannot be read")
	}
	for i := range count {
		if err := c.claim(order.Uint64(ids[8*i:])); err != nil {
			return err
		}
	}
	return nil
}

// checkRoot expects one bucket, whose rows add up to its sequence.
func (c *checker) checkRoot(id uint64) error {
	page, err := c.page(id, 0)
	if err != nil {
		return err
	}
	e, ok := elementOf(page, 0)
	onlyElement := ok && kindOf(page) == leafPage && countOf(page) == 1
	ourBucket := e.flags == bucketElement && string(e.key) == bucket && len(e.value) >= bucketSize
	if !onlyElement || !ourBucket {
		return errors.New("it is another program's database")
	}
	page = e.value[bucketSize:] // a small bucket lies in its parent
	if root := order.Uint64(e.value); root != 0 {
		if page, err = c.page(root, 1); err != nil {
			return err
		}
	} else if len(page) < headerSize || kindOf(page) != leafPage {
		return errors.New("its rows cannot be read")
	}
	var rows tally
	if err := c.walk(page, 1, nil, &rows); err != nil {
		return err
	}
	if rows.sum != order.Uint64(e.value[8:]) {
		return errors.New("a row is missing or changed")
	}
	return nil
}

type tally struct {
	sum     uint64
	lastKey []byte
}

// walk adds up the rows under a page, which must be in order and begin with the key first.
func (c *checker) walk(page []byte, depth int, first []byte, rows *tally) error {
	kind, count := kindOf(page), countOf(page)
	unreadable := func() error { return fmt.Errorf("page %d cannot be read", order.Uint64(page)) }
	inTree := kind == leafPage || kind == branchPage
	mayBeEmpty := kind == leafPage && depth == 1
	if !inTree || count == 0 && !mayBeEmpty {
		return unreadable()
	}
	for i := range count {
		e, ok := elementOf(page, i)
		wrongFirst := i == 0 && first != nil && !bytes.Equal(e.key, first)
		inOrder := !wrongFirst && bytes.Compare(e.key, rows.lastKey) > 0
		if !ok || e.flags != 0 || !inOrder {
			return unreadable()
		}
		if kind == leafPage {
			rows.sum += rowSum(e.key, e.value)
			rows.lastKey = append(rows.lastKey[:0], e.key...)
			continue
		}
		child, err := c.page(e.child, depth+1)
		if err == nil {
			err = c.walk(child, depth+1, e.key, rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// element is a row of a leaf page, or a child of a branch page.
type element struct {
	flags      uint32
	key, value []byte
	child      uint64
}

func elementOf(page []byte, i int) (e element, ok bool) {
	at := headerSize + i*elementSize
	if at+elementSize > len(page) {
		return e, false
	}
	rest := page[at:]
	field := func(n int) uint64 { return uint64(order.Uint32(rest[4*n:])) }
	var start, keySize, valueSize uint64
	if kindOf(page) == branchPage {
		start, keySize = field(0), field(1)
		e.child = order.Uint64(rest[8:])
	} else {
		e.flags, start = order.Uint32(rest), field(1)
		keySize, valueSize = field(2), field(3)
	}
	if start+keySize+valueSize > uint64(len(rest)) {
		return e, false
	}
	e.key, e.value = rest[start:start+keySize], rest[start+keySize:start+keySize+valueSize]
	return e, true
}
