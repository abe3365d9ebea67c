package las

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/laz"
)

// COPC is LAZ whose chunks are the nodes of an octree, so that a viewer can fetch the detail that it shows. A node
// keeps the first point in each cell of a grid over its cube, and hands the rest down to its eight children. They
// wait in scratch files, so memory does not grow with the cloud.

const (
	copcOwner   = "copc"
	infoID      = 1
	hierarchyID = 1000

	gridCells = 128 // along a node's side
	// leafPoints is the most that a node keeps without sampling them.
	leafPoints = 100_000
	// deepest is the level whose keys still fit 32 bits.
	deepest = 30
)

// copcInfo is the file's first record.
type copcInfo struct {
	Centre            [3]float64
	HalfSide, Spacing float64
	PageAt, PageSize  int64
	Times             [2]float64 // the least and greatest
	_                 [11]uint64
}

// nodeKey is a node's level, and its place among the cubes of that level.
type nodeKey struct {
	Level int32
	At    [3]int32
}

// pageEntry says where a node's chunk is.
type pageEntry struct {
	nodeKey
	At           int64
	Size, Points int32
}

// octree is a COPC file being written.
type octree struct {
	*output
	info    copcInfo
	scratch string     // a folder; "" is the system's
	spooled laz.Layout // the smallest that holds all of a point
	chunks  *laz.Writer
	keys    []nodeKey // of the chunks
	taken   []uint64  // a bit for each cell of the node being sampled
}

// WriteCOPC stores a cloud as COPC, in point format 6, or 7 if it has colour. If w is a file, scratch files of up
// to 72 bytes a point go beside it.
func WriteCOPC(ctx context.Context, w io.WriterAt, c cloud.Cloud) (cloud.Extent, error) {
	if err := checkDefined(c.System()); err != nil {
		return cloud.Extent{}, err
	}
	pulses := c.Pulses()
	spooled := laz.Keeping(pulses, c.HasColor())
	pulses.Wide = true
	t := &octree{output: newOutput(c, pulses), spooled: spooled, taken: make([]uint64, gridCells*gridCells*gridCells/64)}
	if file, ok := w.(interface{ Name() string }); ok {
		t.scratch = filepath.Dir(file.Name())
	}
	t.compress(true)
	t.records = slices.Insert(t.records, 0, record{copcOwner, infoID, make([]byte, binary.Size(t.info))})
	t.chunks = laz.NewWriter(w, t.layout, t.pointsAt())
	if err := t.writePoints(ctx, c); err != nil {
		return t.extent, err
	}
	if err := t.writeHierarchy(w); err != nil {
		return t.extent, err
	}
	t.records[0].payload, _ = binary.Append(nil, le, t.info) // it has a fixed size
	return t.extent, t.writeHead(w)
}

func (t *octree) writePoints(ctx context.Context, c cloud.Cloud) (err error) {
	t.lattice, err = c.FitLattice(ctx)
	if err != nil {
		return err
	}
	all, err := newSpool(t.scratch, t.spooled)
	if err != nil {
		return err
	}
	defer all.close()
	err = t.snap(ctx, c, func(batch []laz.Point) error {
		for _, p := range batch {
			all.add(p)
		}
		return nil
	})
	t.fitCube()
	if err != nil || all.points == 0 {
		return err
	}
	t.info.Times = t.times
	return t.writeNode(ctx, nodeKey{}, all)
}

// fitCube makes the root a step larger than the points all round, and so never empty.
func (t *octree) fitCube() {
	for axis := range t.info.Centre {
		least, greatest := t.extent.Min[axis], t.extent.Max[axis]
		t.info.Centre[axis] = (least + greatest) / 2
		t.info.HalfSide = max(t.info.HalfSide, (greatest-least)/2+math.Abs(t.lattice.Step[axis]))
	}
	t.info.Spacing = 2 * t.info.HalfSide / gridCells
}

func (t *octree) writeNode(ctx context.Context, key nodeKey, points *spool) error {
	var children [8]*spool
	defer func() {
		for _, child := range children {
			child.close()
		}
	}()
	kept, err := t.sample(ctx, key, points, &children)
	if err != nil {
		return err
	}
	points.close()
	t.keys = append(t.keys, key)
	if err := t.chunks.Add(kept); err != nil {
		return err
	}
	for octant, child := range children {
		if child == nil {
			continue
		}
		if err := t.writeNode(ctx, key.child(octant), child); err != nil {
			return err
		}
	}
	return nil
}

func (k nodeKey) child(octant int) nodeKey {
	k.Level++
	for axis := range k.At {
		k.At[axis] = 2*k.At[axis] + int32(octant>>axis&1)
	}
	return k
}

// sample returns the points that a node keeps, and spools the others for its children.
func (t *octree) sample(
	ctx context.Context,
	key nodeKey,
	points *spool,
	children *[8]*spool,
) (kept []laz.Point, err error) {
	g := t.gridOf(key)
	isLeaf := points.points <= leafPoints || key.Level == deepest || g.isFinerThanTheLattice()
	clear(t.taken)
	kept = make([]laz.Point, 0, min(points.points, leafPoints))
	err = points.each(ctx, func(p laz.Point) (err error) {
		if isLeaf {
			kept = append(kept, p)
			return nil
		}
		cell, octant := g.locate(p)
		if t.taken[cell/64]>>(cell%64)&1 == 0 {
			t.taken[cell/64] |= 1 << (cell % 64)
			kept = append(kept, p)
			return nil
		}
		if children[octant] == nil {
			children[octant], err = newSpool(t.scratch, t.spooled)
		}
		if err == nil {
			children[octant].add(p)
		}
		return err
	})
	return kept, err
}

// grid takes a point's counts to a node's cells, on each axis.
type grid struct{ perCount, atZero [3]float64 }

func (t *octree) gridOf(key nodeKey) (g grid) {
	cell := math.Ldexp(t.info.Spacing, -int(key.Level))
	for axis := range g.perCount {
		corner := t.info.Centre[axis] - t.info.HalfSide + float64(key.At[axis])*gridCells*cell
		g.perCount[axis] = t.lattice.Step[axis] / cell
		g.atZero[axis] = (t.lattice.Origin[axis] - corner) / cell
	}
	return g
}

func (g *grid) isFinerThanTheLattice() bool {
	return min(math.Abs(g.perCount[0]), math.Abs(g.perCount[1]), math.Abs(g.perCount[2])) > 1
}

func (g *grid) locate(p laz.Point) (cell, octant uint) {
	for axis, count := range [3]int32{p.X, p.Y, p.Z} {
		along := uint(min(max(int(float64(count)*g.perCount[axis]+g.atZero[axis]), 0), gridCells-1))
		cell = cell*gridCells + along
		octant |= along / (gridCells / 2) << axis
	}
	return cell, octant
}

// writeHierarchy ends the points, and lists every node on one page after them.
func (t *octree) writeHierarchy(w io.WriterAt) error {
	end, err := t.chunks.Finish(true)
	if err != nil {
		return err
	}
	entries := make([]pageEntry, max(len(t.keys), 1)) // an empty cloud has an empty root
	for i, chunk := range t.chunks.Chunks {
		entries[i] = pageEntry{t.keys[i], chunk.At, int32(chunk.Size), int32(chunk.Points)}
	}
	page, _ := binary.Append(nil, le, entries) // they have a fixed size
	data := record{copcOwner, hierarchyID, page}.appendTo(nil, longSize)
	t.more.RecordsAt = end
	t.more.Records = 1
	t.info.PageSize = int64(len(page))
	t.info.PageAt = end + int64(len(data)-len(page))
	_, err = w.WriteAt(data, end)
	return err
}
