// Reads the packed lists of whole numbers that json_pack() writes.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const DIGIT_VALUES = Uint8Array.from({ length: 128 },
  (_, code) => DIGITS.indexOf(String.fromCharCode(code)));
const MORE_DIGITS = 32;

export class PackedList {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.position = 0;
  }

  get atEnd() {
    return this.position >= this.text.length;
  }

  /** Counts can pass 32 bits, so this multiplies where it could shift. */
  next() {
    let value = 0;
    for (let scale = 1; ; scale *= MORE_DIGITS) {
      const digit = DIGIT_VALUES[this.text.charCodeAt(this.position++)];
      if (!(digit >= MORE_DIGITS)) {
        return value + digit * scale;
      }
      value += (digit - MORE_DIGITS) * scale;
    }
  }

  /** An index that may be missing, which gives -1. */
  nextIndex() {
    return this.next() - 1;
  }
}
