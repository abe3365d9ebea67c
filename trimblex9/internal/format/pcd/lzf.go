package pcd

import "errors"

// lzfGain is how far LZF can expand, at most: three bytes can repeat 264.
const lzfGain = 88

var errLZF = errors.New("truncated or malformed: its compressed points do not decode")

// expand decodes LZF: runs of plain bytes, and references back into the output.
func expand(in []byte, size int) ([]byte, error) {
	const plainBelow, longLength = 32, 7
	if size > lzfGain*len(in) {
		return nil, errLZF
	}
	out := make([]byte, 0, size)
	for len(in) >= 2 && len(out) < size {
		control := int(in[0])
		in = in[1:]
		if control < plainBelow {
			if control >= len(in) {
				return nil, errLZF
			}
			out = append(out, in[:control+1]...)
			in = in[control+1:]
			continue
		}
		length := control >> 5
		if length == longLength && len(in) >= 2 {
			length += int(in[0])
			in = in[1:]
		}
		back := control%32<<8 + int(in[0]) + 1
		in = in[1:]
		if back > len(out) {
			return nil, errLZF
		}
		for range length + 2 {
			out = append(out, out[len(out)-back])
		}
	}
	if len(out) != size {
		return nil, errLZF
	}
	return out, nil
}
