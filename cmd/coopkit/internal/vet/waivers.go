package vet

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

const directive = "//coopkit:allow"

// span is a stretch of source, without its end.
type span struct{ from, to token.Pos }

func (s span) has(pos token.Pos) bool { return s.from <= pos && pos < s.to }

type waivers []span

func (w waivers) cover(pos token.Pos) bool {
	return slices.ContainsFunc(w, func(s span) bool { return s.has(pos) })
}

// readWaivers also returns a finding for each waiver that gives no reason.
func readWaivers(p *program) (all waivers, faulty []Finding) {
	for _, pkg := range p.read {
		for _, file := range pkg.Syntax {
			for _, group := range file.Comments {
				for _, comment := range group.List {
					switch words := strings.Fields(comment.Text); {
					case words[0] != directive:
					case len(words) == 1:
						faulty = append(faulty, Finding{Position: p.fset.Position(comment.Pos()), Message: directive + " needs a reason; say after it why peers still agree"})
					default:
						all = append(all, waivedBy(group, file, p.fset.File(file.Pos())))
					}
				}
			}
		}
	}
	return all, faulty
}

// waivedBy returns the function that a comment documents, or the line that it
// ends, or else the line below it.
func waivedBy(comment *ast.CommentGroup, file *ast.File, lines *token.File) span {
	lineOf := func(pos token.Pos) int { return lines.PositionFor(pos, false).Line }
	startOf := func(line int) token.Pos {
		if line > lines.LineCount() {
			return file.FileEnd
		}
		return lines.LineStart(line)
	}
	own := span{startOf(lineOf(comment.Pos())), comment.Pos()}
	for n := range ast.Preorder(file) {
		if fn, ok := n.(*ast.FuncDecl); ok && fn.Doc == comment {
			return span{fn.Pos(), fn.End()}
		}
		if own.has(n.Pos()) || own.has(n.End()-1) {
			return own
		}
	}
	below := lineOf(comment.End()) + 1
	return span{startOf(below), startOf(below + 1)}
}
