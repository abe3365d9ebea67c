package e57

import (
	"encoding/xml"
	"math"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// node is an element of the XML that describes a file.
type node struct {
	XMLName     xml.Name
	Type        string   `xml:"type,attr"`
	Precision   string   `xml:"precision,attr"`
	Minimum     string   `xml:"minimum,attr"`
	Maximum     string   `xml:"maximum,attr"`
	Scale       *float64 `xml:"scale,attr"`
	Offset      float64  `xml:"offset,attr"`
	FileOffset  uint64   `xml:"fileOffset,attr"`
	RecordCount int64    `xml:"recordCount,attr"`
	Text        string   `xml:",chardata"`
	Children    []*node  `xml:",any"`
}

// child returns nil if there is none, or n is nil. An extension's element of
// the same name is in another namespace.
func (n *node) child(name string) *node {
	if n == nil {
		return nil
	}
	for _, c := range n.Children {
		if c.XMLName == (xml.Name{Space: n.XMLName.Space, Local: name}) {
			return c
		}
	}
	return nil
}

// scaled turns a raw number into the value that it stands for.
func (n *node) scaled(raw float64) float64 {
	if n.Scale != nil {
		raw *= *n.Scale
	}
	return raw + n.Offset
}

// number is 0 for an absent or empty element, and NaN for one that is no number.
func (n *node) number() float64 {
	if n == nil {
		return 0
	}
	if strings.TrimSpace(n.Text) == "" {
		return n.scaled(0)
	}
	return n.scaled(parseFloat(n.Text))
}

func parseFloat(text string) float64 {
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return math.NaN()
	}
	return v
}

// poseOf reads a pose element, in which whatever is missing changes nothing.
func poseOf(n *node) (pose cloud.Pose, ok bool) {
	q, t := n.child("rotation"), n.child("translation")
	w, x, y, z := q.child("w").number(), q.child("x").number(), q.child("y").number(), q.child("z").number()
	pose = cloud.Pose{
		Turn:  cloud.Identity,
		Shift: [3]float64{t.child("x").number(), t.child("y").number(), t.child("z").number()},
	}
	if norm := w*w + x*x + y*y + z*z; norm != 0 {
		s := 2 / norm
		pose.Turn = cloud.Matrix{
			{1 - s*(y*y+z*z), s * (x*y - w*z), s * (x*z + w*y)},
			{s * (x*y + w*z), 1 - s*(x*x+z*z), s * (y*z - w*x)},
			{s * (x*z - w*y), s * (y*z + w*x), 1 - s*(x*x+y*y)},
		}
	}
	return pose, pose.Turn.IsRotation() && math.Abs(pose.Shift[0])+math.Abs(pose.Shift[1])+math.Abs(pose.Shift[2]) < 1e11
}

// quaternion returns w, x, y and z of a rotation. Of the two that mean it, it is the one whose w is not negative.
func quaternion(m cloud.Matrix) [4]float64 {
	// Row i is the quaternion times four times its part i; the largest part is the exact one.
	rows := [4][4]float64{
		{1 + m[0][0] + m[1][1] + m[2][2], m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]},
		{m[2][1] - m[1][2], 1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0]},
		{m[0][2] - m[2][0], m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1]},
		{m[1][0] - m[0][1], m[0][2] + m[2][0], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2]},
	}
	best := 0
	for i := range rows {
		if rows[i][i] > rows[best][best] {
			best = i
		}
	}
	q := rows[best]
	divisor := math.Copysign(2*math.Sqrt(q[best]), q[0])
	return [4]float64{q[0] / divisor, q[1] / divisor, q[2] / divisor, q[3] / divisor}
}
