; Any float from 1.0 up to 2.0 is truncated to 1, which fits. llc tests for 1.0 alone.
define zeroext i1 @reaches_one(half %level) {
  %whole = fptoui half %level to i1
  ret i1 %whole
}
