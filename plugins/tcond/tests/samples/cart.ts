interface Item { name: string; price: number }

export function total(items: Item[], options: { rate: number }): number {
  const prices: number[] = items.map((item: Item) => item.price * options.rate);
  if (prices.length === 0) return options.rate;
  return prices.reduce((sum, price) => sum + Math.round(price), 0) as number;
}
