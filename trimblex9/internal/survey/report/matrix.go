package report

import "github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"

// Matrix is a pose, row by row: it times [x y z 1] takes a scan's point into the project frame.
type Matrix [4][4]float64

// MatrixOf returns a pose with its shift to a hundredth of a millimetre.
func MatrixOf(pose geom.Pose) Matrix {
	const rotationDecimals, shiftDecimals = 10, 5
	m := pose.Motion()
	matrix := Matrix{3: {3: 1}}
	for col, v := range []geom.Vec{m.X, m.Y, m.Z, m.Shift} {
		decimals := rotationDecimals
		if col == 3 {
			decimals = shiftDecimals
		}
		matrix[0][col] = geom.Round(v.X, decimals)
		matrix[1][col] = geom.Round(v.Y, decimals)
		matrix[2][col] = geom.Round(v.Z, decimals)
	}
	return matrix
}

// Pose returns the matrix as angles and a shift.
func (m Matrix) Pose() geom.Pose {
	column := func(col int) geom.Vec { return geom.Vec{X: m[0][col], Y: m[1][col], Z: m[2][col]} }
	return geom.Motion{X: column(0), Y: column(1), Z: column(2), Shift: column(3)}.Pose()
}

// Shift returns where the scanner stood.
func (m Matrix) Shift() [3]float64 { return [3]float64{m[0][3], m[1][3], m[2][3]} }
