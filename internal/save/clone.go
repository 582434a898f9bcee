package save

import "reflect"

// clone makes a zero dst hold what is saved of src, and shares nothing with it.
func (p *plan) clone(dst, src reflect.Value) error {
	switch t := src.Type(); {
	case !p.deep[t]:
		dst.Set(src)
	case p.marshaled[t]:
		data, err := encoder.Marshal(p.toTree(src))
		if err != nil {
			return err
		}
		return p.fill(dst, data)
	case t.Kind() == reflect.Struct:
		for _, field := range p.fields[t] {
			if err := p.clone(dst.Field(field.index), src.Field(field.index)); err != nil {
				return err
			}
		}
	case t.Kind() == reflect.Array:
		return p.cloneItems(dst, src)
	case src.IsNil():
	case t.Kind() == reflect.Slice:
		dst.Set(reflect.MakeSlice(t, src.Len(), src.Len()))
		return p.cloneItems(dst, src)
	default:
		return p.cloneMap(dst, src)
	}
	return nil
}

func (p *plan) cloneItems(dst, src reflect.Value) error {
	if !p.deep[src.Type().Elem()] {
		reflect.Copy(dst, src)
		return nil
	}
	for i := range src.Len() {
		if err := p.clone(dst.Index(i), src.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) cloneMap(dst, src reflect.Value) error {
	t := src.Type()
	dst.Set(reflect.MakeMapWithSize(t, src.Len()))
	for key, value := range src.Seq2() {
		newKey, newValue := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		if err := p.clone(newKey, key); err != nil {
			return err
		}
		if err := p.clone(newValue, value); err != nil {
			return err
		}
		dst.SetMapIndex(newKey, newValue)
	}
	return nil
}
