import { setZoom, type TextSize } from "../backend";

const FACTORS: Record<TextSize, number> = { small: 0.9, normal: 1, large: 1.12, largest: 1.25 };
let current: TextSize = "normal";

/** Zooms the whole page, so that controls and spacing grow with the text. */
export async function useTextSize(size: TextSize): Promise<void> {
  if (size === current) return;
  current = size;
  await setZoom(FACTORS[size]);
}
