package rest

import "github.com/devicemcp/devicemcp/trimblex9/internal/api"

func (s *Server) offerPairing(c *call, request api.PairingRequest) (api.Pairing, error) {
	return s.Phones.Offer(c.by, request)
}

func (s *Server) pair(_ *call, request api.PhoneRequest) (api.Phone, error) {
	return s.Phones.Pair(request)
}

func (s *Server) phones(*call) ([]api.Phone, error) { return s.Phones.List() }

func (s *Server) unpair(c *call) error { return s.Phones.Unpair(c.by, c.id()) }
