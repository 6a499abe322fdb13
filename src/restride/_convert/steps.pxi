# The values of a conversion: its dtype, and its steps as the operations that the kernels run.
# Geometry comes from geometry.pxi.

cdef float ONE = 1
cdef str VALUE_STEPS = "value steps and changes of dtype or byte order"
cdef str NUMBERS = "integers, and floats of up to 64 bits"


cdef int value_type(const Element* element) noexcept:
    """The core's code for a type and its byte order, or -1 if value steps do not take it."""
    return element.type + RS_SWAPPED * element.swapped if element.type < RS_TYPE_COUNT else -1


cdef inline int check_written_type(const Element* dst) except -1:
    if value_type(dst) < 0 or not rs_info(<rs_type>dst.type).written:
        raise TypeError(f"the result has dtype {dtype_of(dst)}, but {VALUE_STEPS} write only {NUMBERS}")
    return 0


cdef int check_value_types(const Element* src, const Element* dst) except -1:
    if value_type(src) < 0:
        raise TypeError(f"src has dtype {dtype_of(src)}, but {VALUE_STEPS} read only bool, {NUMBERS}")
    check_written_type(dst)
    if src.type == RS_F64 and dst.size >= 4 and not is_float(dst):
        raise TypeError(
            f"src has dtype float64, which would lose digits in float32 on its way to {dtype_of(dst)}; "
            f'use np.rint(src).astype("{dtype_of(dst)}")'
        )
    return 0


# A formula on its way, with the request whose axes its constants run along.
cdef struct Compiler:
    core.rs_formula* formula
    core.rs_request* request
    const char* src_letters
    const char* letters
    bint float_result


cdef inline int add_column(Compiler* c, Column constants, int axis, int64_t first) except -1:
    """The constants are dense, and the first belongs to index `first` of an axis of the result.

    Constants that are the same at every index need no axis, which lets loops merge.
    """
    cdef core.rs_constants_axis* operands = c.request.constants
    cdef int operand = 0
    if constants.uniform:
        core.rs_formula_add_column(c.formula, constants.values if constants.length else &ONE, 1, 0)
        return 0
    while operands[operand].axis != RS_NO_AXIS and (operands[operand].axis != axis or operands[operand].first != first):
        operand += 1
    operands[operand] = core.rs_constants_axis(axis, first)
    core.rs_formula_add_column(c.formula, constants.values, constants.length, core.RS_CONSTANTS + operand)
    return 0


cdef inline bint is_idle(const Compiler* c, core.rs_op op, Column constants) noexcept:
    """Whether an operation changes no bit of the result. It looks at bits, as no floating-point mode changes those."""
    cdef uint32_t one = 0x3F800000, negative_zero = 0x80000000U
    if not constants.length or not constants.uniform:
        return not constants.length
    cdef uint32_t bits = rs_float_bits(constants.values[0])
    if op == core.RS_MUL or op == core.RS_DIV:
        return bits == one
    if op == core.RS_SUB:
        bits ^= negative_zero
    # Adding +0 turns -0 into +0, which only a float result shows.
    return bits == negative_zero or (bits == 0 and not c.float_result)


cdef inline int add_arithmetic(Compiler* c, core.rs_op op, Column constants, int axis, str step) except -1:
    """A sequence has one value for each of the source's indices along `axis` of the result."""
    cdef const core.rs_axis* along = &c.request.axis[axis] if axis >= 0 else NULL
    if constants.length != 1 and along and (along.before or along.after) and c.request.converts_border:
        # An axis without a letter cannot be padded.
        letter = chr(c.letters[axis])
        raise ValueError(f"fill must pass through {step}, which has no values for the border of axis {letter}")
    if not is_idle(c, op, constants):
        core.rs_formula_add_op(c.formula, op)
        add_column(c, constants, axis, along.before if along else 0)
    return 0


cdef int refuse_norm_without_channels(str step, str field) except -1:
    raise ValueError(f'{step} has a {field} for each channel, but no axis is named C: pass axes, such as "HWC"')


cdef int add_norm_constant(Compiler* c, core.rs_op op, Column constants, str field, str step) except -1:
    cdef int axis = position(c.letters, c"C") if constants.length != 1 else -1
    cdef int64_t channels = c.request.axis[axis].length if axis >= 0 else 1
    if constants.length != 1 and axis < 0 and position(c.src_letters, c"C") < 0:
        refuse_norm_without_channels(step, field)
    if constants.length != channels:
        raise ValueError(f"{step} has {constants.length} values of {field}, but axis C has length {channels}")
    return add_arithmetic(c, op, constants, axis, step)


@cython.no_gc
@cython.freelist(4)
cdef class Steps:
    """The value steps of one call."""

    cdef Quant dequantize, quantize  # as passed, until bind() settles them
    cdef Quant src_quant, out_quant  # of Tensors
    cdef Norm denormalize, normalize
    cdef bint may_merge_values  # as a Quant's own methods may
    cdef bint any  # was passed, or is a Tensor's
    cdef bint compares  # the last step is `above`
    cdef float above
    cdef int scaled_axis  # of the source, that dequantize runs along; or -1
    cdef int dequantize_axis, quantize_axis  # of the result, or -1

    cdef int choose_dtype(self, object dtype, const View* src, const View* out, Element* element) except -1:
        """`out` may be NULL."""
        if dtype is not None:
            read_result_dtype(dtype, &out.element if out else NULL, element)
        elif out:
            element[0] = out.element
        elif self.compares:
            element[0] = numpy_element(cnp.NPY_BOOL)
        elif self.quantize is not None:
            raise TypeError('quantize needs an integer dtype for the result: pass dtype="int8", for one, or an out')
        elif self.dequantize is self.src_quant is self.denormalize is self.normalize is None:
            element[0] = src.element
            element.swapped = False
        else:
            element[0] = numpy_element(cnp.NPY_FLOAT32)
        if self.compares and element.kind != c"b":
            raise TypeError(
                f"above gives bool, but the result has dtype {dtype_of(element)}; "
                "for bytes of 0 and 1, view a bool result as uint8, or a uint8 out as bool"
            )
        return 0

    cdef int bind(self, Geometry g, const View* src, const View* result) except -1:
        """Checks each side's Quant, which is the one passed or its Tensor's, finds its axis, and makes it dense."""
        if not self.any:
            return 0
        cdef int src_axis = find_quant_axis(self.dequantize, self.src_quant, src, g.src_characters, "dequantize", "src")
        self.scaled_axis = src_axis
        self.dequantize_axis = g.result_axis[src_axis] if src_axis >= 0 else -1
        self.quantize_axis = find_quant_axis(self.quantize, self.out_quant, result, g.characters, "quantize", "out")
        if self.dequantize is None:
            self.dequantize = self.src_quant
        if self.quantize is None:
            self.quantize = self.out_quant
        if src_axis >= 0:
            self.dequantize = self.dequantize.dense()
        if self.quantize_axis >= 0:
            self.quantize = self.quantize.dense()
        return 0

    cdef bint keep_bits(self, const View* src, const View* result) except -1:
        """Whether an element stands for the same value on both sides, wherever its axis has gone."""
        if self.denormalize is not None or self.normalize is not None or self.compares:
            return False
        if self.src_quant is not None and self.quantize is None and not is_float(&result.element):
            same = "src.quant"
            if self.dequantize_axis != self.scaled_axis:
                moved = self.dequantize_axis if self.dequantize_axis >= 0 else None
                same = f"Quant(src.quant.scale, src.quant.zero_point, {moved})"
            raise ValueError(
                f"src is a Tensor with {self.src_quant}, and the result is plain {dtype_of(&result.element)}: "
                f"to move the stored integers, pass quantize={same} too; for real values, ask for a float dtype"
            )
        if src.element.type != result.element.type:
            return False
        if self.dequantize is None or self.quantize is None:
            return self.dequantize is self.quantize
        return self.dequantize_axis == self.quantize_axis and self.dequantize.same_values(self.quantize)

    cdef int compile(self, Geometry g, const View* src, const View* result, rs_conversion* conversion) except -1:
        """Gives the conversion its formula, without the operations that change no bit; or none, for a move."""
        cdef rs_formula* f = &conversion.steps
        conversion.formula = NULL
        cdef bint same_values = self.keep_bits(src, result)
        if same_values and not src.element.swapped:
            return 0
        cdef Element written = result.element
        if self.compares:
            written.type = RS_U8
        check_value_types(&src.element, &written)
        cdef rs_type from_type = <rs_type>value_type(&src.element)
        cdef rs_type to_type = <rs_type>value_type(&written)
        core.rs_formula_begin(f, from_type, to_type, self.quantize is not None and self.quantize.away)
        conversion.formula = f
        if same_values:
            return 0
        cdef Compiler c = Compiler(f, &conversion.request, g.src_characters, g.characters, is_float(&result.element))
        if self.dequantize is not None:
            add_arithmetic(&c, core.RS_SUB, self.dequantize.points.column(), self.dequantize_axis, "dequantize")
            add_arithmetic(&c, core.RS_MUL, self.dequantize.scales.column(), self.dequantize_axis, "dequantize")
        if self.denormalize is not None:
            add_norm_constant(&c, core.RS_MUL, self.denormalize.stds.column(), "std", "denormalize")
            add_norm_constant(&c, core.RS_ADD, self.denormalize.means.column(), "mean", "denormalize")
            add_norm_constant(&c, core.RS_MUL, self.denormalize.divisor.column(), "divide", "denormalize")
        if self.normalize is not None:
            add_norm_constant(&c, core.RS_DIV, self.normalize.divisor.column(), "divide", "normalize")
            add_norm_constant(&c, core.RS_SUB, self.normalize.means.column(), "mean", "normalize")
            add_norm_constant(&c, core.RS_DIV, self.normalize.stds.column(), "std", "normalize")
        if self.quantize is not None:
            self.quantize.check_divides("quantize")
            core.rs_formula_add_op(f, core.RS_QUANTIZE)
            add_column(&c, self.quantize.scales.column(), self.quantize_axis, 0)
            add_column(&c, self.quantize.points.column(), self.quantize_axis, 0)
        if self.compares:
            core.rs_formula_add_op(f, core.RS_ABOVE)
            core.rs_formula_add_column(f, &self.above, 1, 0)
        cdef bint wide = min(src.element.size, result.element.size) >= 4 and RS_F32 not in (from_type, to_type)
        if wide and not f.ops and self.any:
            # Steps that do nothing still pass through float32, and a plain cast would not.
            core.rs_formula_add_op(f, core.RS_MUL)
            core.rs_formula_add_column(f, &ONE, 1, 0)
        return 0

    cdef int check_values_survive(self, const rs_formula* formula, const Element* src, const Element* result) except -1:
        """Steps that are meant for floats, or a Quant that lacks its Norm, leave almost nothing of a picture."""
        if src.size != 1 or src.kind == c"b" or result.kind not in b"iu" or not formula or not formula.ops:
            return 0
        cdef bint has_norm = self.normalize is not None or self.denormalize is not None
        if self.may_merge_values or (self.dequantize is not None and self.quantize is not None and not has_norm):
            return 0
        if not leaves_few_values(formula, <rs_type>src.type):
            return 0
        if self.quantize is None:
            advice = "a model that takes floats needs a float32 result; a quantized one needs its quantize= as well"
        elif has_norm:
            advice = f"{self.quantize} does not suit the range that the Norm gives, so check its divide, mean and std"
        else:
            advice = (
                f"{self.quantize} is for real values, and the bytes are taken as those; "
                "add the model's normalize=, such as Norm(divide=255)"
            )
        raise ValueError(
            f"these steps would leave fewer than {core.RS_FEWEST_VALUES} of the source's 256 values in a result of "
            f"{dtype_of(result)}: {advice}"
        )


cdef Steps no_steps():
    cdef Steps steps = Steps.__new__(Steps)
    steps.scaled_axis = steps.dequantize_axis = steps.quantize_axis = -1
    return steps


cdef Steps NO_STEPS = no_steps()  # which bind() leaves as it is


cdef float rounded(double number) noexcept:
    """Without `volatile`, a compiler may round it before the mode is set, or after that has gone."""
    cdef volatile double given = number
    cdef rs_fpmode mode = rs_fpmode_enter()
    cdef volatile float nearest = <float>given
    rs_fpmode_leave(mode)
    return nearest


cdef Steps read_steps(dequantize, denormalize, normalize, quantize, above, Quant src_quant, Quant out_quant):
    if dequantize is denormalize is normalize is quantize is above is None and src_quant is out_quant is None:
        return NO_STEPS if HAS_GIL else no_steps()  # so that threads do not count references to one object
    cdef Steps steps = Steps.__new__(Steps)
    steps.any = True
    steps.dequantize, steps.denormalize = as_quant(dequantize, "dequantize"), as_norm(denormalize, "denormalize")
    steps.normalize, steps.quantize = as_norm(normalize, "normalize"), as_quant(quantize, "quantize")
    steps.src_quant, steps.out_quant = src_quant, out_quant
    if above is not None:
        if quantize is not None:
            raise TypeError("above and quantize are each the last step, so pass only one of them")
        steps.compares, steps.above = True, rounded(read_threshold(above))
    return steps
