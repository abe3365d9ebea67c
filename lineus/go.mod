module github.com/devicemcp/devicemcp/lineus

go 1.26.0
