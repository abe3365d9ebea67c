package bitmap

import (
	"encoding/base64"
	"errors"
	"net/url"
	"strings"
)

// shortestBase64 keeps file names from being taken for data.
const shortestBase64 = 200

// Inline decodes an image given as a data: URL or as bare base64 of more than
// 200 characters. If ok is false, source is neither, and may be a file name.
func Inline(source string) (data []byte, ok bool, err error) {
	source = strings.TrimSpace(source)
	if len(source) > MaxBytes/3*4 {
		return nil, true, errTooLarge
	}
	header, body, hasComma := strings.Cut(source, ",")
	header = strings.ToLower(header)
	if !hasComma || !strings.HasPrefix(header, "data:") {
		data, err = fromBase64(source)
		return data, err == nil && len(source) > shortestBase64, nil
	}
	body, err = url.PathUnescape(body)
	if err != nil {
		return nil, true, errors.New("the data: URL is damaged")
	}
	if !strings.HasSuffix(header, ";base64") {
		return []byte(body), true, nil
	}
	data, err = fromBase64(body)
	if err != nil {
		return nil, true, errors.New("the data: URL is not valid base64")
	}
	return data, true, nil
}

// fromBase64 takes either alphabet, with or without padding and spaces.
func fromBase64(text string) ([]byte, error) {
	plain := strings.NewReplacer(" ", "", "\t", "", "=", "", "-", "+", "_", "/").Replace(text)
	return base64.RawStdEncoding.DecodeString(plain)
}
