int add(struct cart *cart, struct item item) {
    int price = item.sale ? item.price / 2 : item.price;
    if (cart->count == cart->capacity) {
        grow(cart->items, cart->capacity * 2);
    }
    for (int i = cart->first; i < cart->count; i++) {
        cart->items[i].total += item.price;
    }
    return cart->count;
}
