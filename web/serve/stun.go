package serve

import (
	"errors"
	"net"
	"net/netip"

	"github.com/pion/stun/v4"
)

// answerSTUN tells browsers their own address, until socket closes. They hide
// it behind an mDNS name, so two of them cannot link without it where multicast
// is blocked.
func answerSTUN(socket *net.UDPConn) {
	packet := make([]byte, 1500)
	for {
		n, from, err := socket.ReadFromUDPAddrPort(packet)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			continue // Windows reports an oversized packet here
		}
		if answer := bindingAnswer(packet[:n], from); answer != nil {
			_, _ = socket.WriteToUDPAddrPort(answer, from) // a client asks again
		}
	}
}

// bindingAnswer is nil for anything but a binding request. It holds the address
// and no more, so that it is little larger than what was asked.
func bindingAnswer(packet []byte, from netip.AddrPort) []byte {
	request := &stun.Message{Raw: packet}
	if request.Decode() != nil || request.Type != stun.BindingRequest {
		return nil
	}
	answer, err := stun.Build(stun.NewTransactionIDSetter(request.TransactionID), stun.BindingSuccess,
		&stun.XORMappedAddress{IP: from.Addr().Unmap().AsSlice(), Port: int(from.Port())})
	if err != nil {
		return nil
	}
	return answer.Raw
}
