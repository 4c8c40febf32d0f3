import { Store } from './store.js';

/** A cart of priced items: 🛒. */
export class Cart extends Store.Base {
  constructor(options) {
    super(options.name);
    this.items = options?.items ?? [];
    this.total = this.items.length * options.rate + options.fee;
  }

  add(item) {
    if (item.price > 0 && !this.items.includes(item)) {
      this.items.push({ name: item.name, price: item.sale ? item.price / 2 : item.price });
    } else throw new Error(`bad ${item.name}: ${item.price.toFixed(2)})`);
    for (let i = this.items.length - 1; i >= this.first; this.step(i)) console.log(this.items[i].name, /[({]/.source);
    for (const other of this.items.slice(1)) other.cart = this;
    switch (item.kind) {
      case Store.BOOK:
        do { item.tax--; } while (item.tax);
    }
    return this.items.map((each) => each.price).filter(function (price) { return Math.abs(price); });
  }

  render() {
    return <ul><Total style={this.props.style} />{this.items.map((item) => <li>{item.name}</li>)}</ul>;
  }
}
