"""The jobs that the report shows: each with its benchmark, its peer and any target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Peer:
    name: str
    benchmark: str


@dataclass(frozen=True)
class Job:
    """The target is the least ratio to the peer that is wanted at 64 Ki elements."""

    name: str
    benchmark: str
    peer: Peer
    target: float | None = None


@dataclass(frozen=True)
class Duration:
    """A job with no peer. Its time at 64 Ki elements is shown in units of `nanoseconds`."""

    name: str
    benchmark: str
    nanoseconds: float
    limit: float | None = None


def job(name: str, kernel: str, peer: Peer, target: float | None = None) -> Job:
    return Job(name, f"{kernel}/quantmath", peer, target)


def search(name: str, kernel: str, target: float) -> Job:
    return job(name, kernel, Peer("ggml", f"{kernel}/peer"), target)


def over_definition(name: str, kernel: str, target: float | None = 4) -> Job:
    return job(name, kernel, Peer("A loop over the definition", f"{kernel}/definition"), target)


QUANTIZE = Peer("XNNPACK quantize", "quantize/peer")
DEQUANTIZE = Peer("XNNPACK dequantize", "dequantize/peer")
GEMMLOWP = Peer("gemmlowp", "requantize/peer")
ADD = Peer("XNNPACK add", "add/peer")
MULTIPLY = Peer("XNNPACK multiply", "multiply/peer")
SOFTMAX = Peer("XNNPACK softmax", "softmax/peer")
EQUAL_SHAPES = Peer("Equal shapes", "broadcast_none/quantmath")
BARE_READ = Peer("A bare read", "range/bare")
RESCALE_LOOP = "A loop over `Rescale`"

# fmt: off
# ggml's types, with their targets.
WRITTEN = {"Q8_0": 0.5, "Q8_1": 0.45, "Q4_0": 0.4, "Q4_1": 0.33, "Q5_0": 0.33, "Q5_1": 0.33,
           "MXFP4": 0.4, "TQ2_0": None}
READ = {"F16": None, "Q8_0": 0.9, "Q4_0": 0.9, "Q5_0": 0.7, "Q5_1": 0.65, "Q2_K": 0.85,
        "Q3_K": None, "Q4_K": 0.6, "Q5_K": 0.7, "Q6_K": 0.6, "IQ4_XS": None, "MXFP4": 0.75,
        "TQ1_0": None, "TQ2_0": 0.6, "Q1_0": 0.6, "Q2_0": 0.6, "IQ1_S": 0.4, "IQ1_M": 0.4,
        "IQ2_XXS": 0.4, "IQ2_XS": 0.4, "IQ2_S": 0.4, "IQ3_XXS": 0.4, "IQ3_S": 0.4}
SEARCHED = {"Q2_K": 5, "Q3_K": 3, "Q4_K": 8, "Q5_K": 9, "Q6_K": 6, "IQ4_NL": 5, "IQ4_XS": 5}
WITH_IMPORTANCE = ("Q4_0", "Q4_1", "Q5_0", "Q5_1", *SEARCHED)

SECTIONS = {
    "One scale": (
        job("Quantize, `kArmNN`", "quantize_armnn", QUANTIZE),
        job("Quantize, `kOnnx`", "quantize_onnx", QUANTIZE),
        job("Quantize, `kXnnpack`", "quantize_reciprocal", QUANTIZE),
        job("Quantize, all ties", "quantize_all_ties", QUANTIZE),
        job("Quantize bfloat16 values by 1/32", "bfloat16_values", QUANTIZE, 0.8),
        job("Dequantize", "dequantize", DEQUANTIZE),
        job("Requantize", "requantize", GEMMLOWP),
        job("Requantize by a float", "requantize_float", QUANTIZE, 1),
        job("Requantize by a double", "requantize_double", QUANTIZE, 0.4),
        job("Requantize `int64_t` sums", "requantize_int64", QUANTIZE, 0.4),
        job("`FindRange`", "range", BARE_READ),
        job("`Histogram::Add`", "observe", BARE_READ),
        Job("Quantize, scalar back end", "scalar_quantize/scalar",
            Peer("A loop over the definition", "quantize_armnn/scalar"), 2.5),
    ),
    "Rows and blocks": (
        job("Dynamic rows of 64", "quantize_dynamic_rows_of_64", QUANTIZE, 0.52),
        job("Dynamic rows of 256", "quantize_dynamic_rows_of_256", QUANTIZE, 0.62),
        job("Dynamic rows of 4,096", "quantize_dynamic_rows_of_4096", QUANTIZE, 0.74),
        job("Symmetric rows of bfloat16 values", "bfloat16_rows", QUANTIZE, 0.55),
        job("Quantize along the last axis", "quantize_last_axis", QUANTIZE, 0.65),
        job("Choose and quantize, blocks of 32", "quantize_chosen_blocks", QUANTIZE, 0.42),
        job("Quantize to int4, blocks of 32", "quantize_int4_blocks", QUANTIZE, 0.4),
        job("The same of bfloat16 values by 1/2", "bfloat16_blocks", QUANTIZE, 0.5),
        job("Dequantize int4, blocks of 32", "dequantize_int4_blocks", DEQUANTIZE, 0.85),
        job("The same, signed `Float16` scales", "dequantize_int4_signed_halves",
            Peer("Positive float scales", "dequantize_int4_blocks/quantmath"), 0.85),
        job("Dequantize 3 x 3 filters", "dequantize_runs_of_9", DEQUANTIZE, 0.25),
        job("`SearchScalesBlocked` for int4", "search_blocks", QUANTIZE, 0.0085),
    ),
    "One row in each call": (
        job("A layer of 256 channels", "layer_one_row", QUANTIZE, 0.16),
        job("The same by floats", "layer_one_row_by_floats", QUANTIZE, 0.33),
        job("A dynamic row of 256", "dynamic_one_row", QUANTIZE, 0.4),
        job("The same with `kXnnpack`", "dynamic_one_row_xnnpack", QUANTIZE, 0.4),
        job("`DequantizeAccumulators` of 256", "accumulators_one_row", DEQUANTIZE, 0.27),
        job("`ops::Add::Apply` on 64 codes", "add_64", QUANTIZE, 0.14),
    ),
    "Formats": (
        job("To FP4 by `QuantizeMx`", "quantize_mx_e2m1", QUANTIZE, 0.4),
        job("To NVFP4", "quantize_nvfp4", QUANTIZE),
        job("To E4M3 by `Cast`", "quantize_e4m3_cast", QUANTIZE, 0.5),
        job("From FP4 by `DequantizeMx`", "dequantize_mx_e2m1", DEQUANTIZE),
        job("From NVFP4", "dequantize_nvfp4", DEQUANTIZE),
        job("From E4M3 by `Cast`", "dequantize_e4m3_cast", DEQUANTIZE, 0.75),
    ),
    "ggml's types": (
        *(job(f"To {t}", f"quantize_ggml_{t.lower()}", QUANTIZE, x) for t, x in WRITTEN.items()),
        *(job(f"From {t}", f"dequantize_ggml_{t.lower()}", DEQUANTIZE, x) for t, x in READ.items()),
    ),
    "ggml's searches": (
        *(search(f"To {t}", f"quantize_ggml_{t.lower()}", x) for t, x in SEARCHED.items()),
        *(search(f"To {t}, with an importance", f"importance_ggml_{t.lower()}", 5)
          for t in WITH_IMPORTANCE),
    ),
    "Checkpoints": (
        job("From GPTQ, groups of 128", "dequantize_gptq", DEQUANTIZE, 0.4),
        job("The same with a `g_idx` in order", "dequantize_gptq_in_order",
            Peer("Without one", "dequantize_gptq/quantmath"), 0.9),
        job("The same with a shuffled `g_idx`", "dequantize_gptq_shuffled", DEQUANTIZE),
        job("From GPTQ, groups of 32", "dequantize_gptq_32", DEQUANTIZE, 0.4),
        job("From AWQ, groups of 128", "dequantize_awq", DEQUANTIZE, 0.4),
        job("From compressed-tensors, groups of 128", "dequantize_compressed", DEQUANTIZE, 0.6),
        job("The same, groups of 32", "dequantize_compressed_32", DEQUANTIZE, 0.6),
        job("From its NVFP4", "dequantize_compressed_nvfp4", DEQUANTIZE),
        job("From MLX, groups of 64", "dequantize_mlx", DEQUANTIZE, 0.6),
        job("The same at 3 bits", "dequantize_mlx_3", DEQUANTIZE),
        job("From NF4, groups of 64", "dequantize_nf4", DEQUANTIZE, 0.6),
        job("From FP8 tiles of 128 x 128", "dequantize_fp8_tiles", DEQUANTIZE, 0.6),
        job("To MatMulNBits, blocks of 32", "quantize_nbits", QUANTIZE, 0.2),
        job("To MatMulNBits with zero points", "quantize_nbits_zero_points", QUANTIZE, 0.2),
        job("From MatMulNBits", "dequantize_nbits", DEQUANTIZE, 0.5),
        job("From MatMulNBits with zero points", "dequantize_nbits_zero_points", DEQUANTIZE, 0.5),
    ),
    "Epilogues": (
        job("A layer of 256 channels", "requantize_256_channels", GEMMLOWP),
        job("A layer of 1,024 channels", "layer_1024", QUANTIZE, 0.3),
        job("The same with multipliers from 1/4", "layer_from_quarter", QUANTIZE, 0.28),
        job("The same by floats", "layer_1024_by_floats", QUANTIZE, 0.6),
        job("`Apply` on 4 x 16 tiles", "tiles_4x16",
            Peer("That layer in one call", "requantize_256_channels/quantmath"), 0.5),
        job("`Apply` on 4 x 4 tiles", "tiles_4x4", Peer(RESCALE_LOOP, "tiles_4x4/scalar"), 1),
        job("`Apply` on 16 x 1 tiles", "tiles_16x1", Peer(RESCALE_LOOP, "tiles_16x1/scalar"), 0.8),
        job("GEMM with `Epilogue`, K = 16", "gemm_16", Peer("Fused by hand", "gemm_16/peer"), 0.95),
        job("GEMM with `Epilogue`, K = 64", "gemm_64", Peer("Fused by hand", "gemm_64/peer"), 0.95),
        job("Channels first, runs of 196", "requantize_runs_of_196",
            Peer("Our `Requantize`", "requantize/quantmath"), 0.7),
        job("`DequantizeAccumulators`", "dequantize_accumulators", DEQUANTIZE, 0.5),
    ),
    "Operators": (
        job("Add", "add", ADD, 0.95),
        job("Add, scales that are powers of two", "add_powers_of_two", ADD, 0.8),
        job("Add, a tenth near ties", "add_near_ties", ADD),
        job("Multiply", "multiply", MULTIPLY, 1.3),
        job("`ConvertQuantized`, ratio 0.74", "convert", QUANTIZE, 1.7),
        job("`ConvertQuantized`, ratio 0.36", "convert_down", QUANTIZE, 1.7),
        job("Add a scalar", "broadcast_scalar", EQUAL_SHAPES, 0.8),
        job("Add a row of 32", "broadcast_row_32", EQUAL_SHAPES, 0.8),
        job("Add a row of 35", "broadcast_row_35", EQUAL_SHAPES, 0.8),
        job("Add a column to 32 channels", "broadcast_column_32", EQUAL_SHAPES, 0.8),
        job("Add a column to 35 channels", "broadcast_column_35", EQUAL_SHAPES, 0.8),
        job("Add a column to 100 channels", "broadcast_column_100", EQUAL_SHAPES, 0.8),
        over_definition("Add {n, 1, 2} to {n, 2, 2}", "broadcast_small_planes", 1),
        job("Softmax, rows of 1,000", "softmax", SOFTMAX),
        job("The same softmax", "softmax",
            Peer("A loop over the definition", "softmax_by_definition/scalar"), 5),
        over_definition("Resize, 32 channels", "resize"),
        over_definition("An LSTM's cell, 256 units", "lstm"),
    ),
    "Operators of the other runtimes": (
        job("Add, `Xnnpack`", "add_xnnpack", ADD, 1),
        job("The same with round decimal scales", "add_decimal_xnnpack", ADD, 1),
        job("Multiply, `Xnnpack`", "multiply_xnnpack", MULTIPLY, 1),
        job("`ConvertQuantized`, `kXnnpack`", "convert_xnnpack", QUANTIZE, 1.7),
        over_definition("Resize, `Xnnpack`", "resize_xnnpack"),
        over_definition("Softmax, `Xnnpack`, rows of 1,000", "softmax_xnnpack"),
        job("Add, `Onnx`", "add_onnx", ADD, 0.8),
        job("Multiply, `Onnx`", "multiply_onnx", MULTIPLY, 0.8),
        job("`ConvertQuantized`, `kOnnx`", "convert_onnx", QUANTIZE),
        over_definition("Softmax, `Onnx`, rows of 1,000", "softmax_onnx"),
        over_definition("Dynamic rows of 256, `kPyTorchDecomposed`", "token_rows", None),
    ),
}
# Jobs of the tables above whose peer does the same job.
CHARTED = (
    job("Quantize floats to int8", "quantize_onnx", Peer("XNNPACK", QUANTIZE.benchmark)),
    job("Dequantize int8", "dequantize", Peer("XNNPACK", DEQUANTIZE.benchmark)),
    job("Requantize int32 to int8", "requantize", GEMMLOWP),
    job("Add, with XNNPACK's bits", "add_xnnpack", Peer("XNNPACK", ADD.benchmark)),
    job("Add, with ONNX Runtime's bits", "add_onnx", Peer("XNNPACK", ADD.benchmark)),
    job("Multiply, with XNNPACK's bits", "multiply_xnnpack", Peer("XNNPACK", MULTIPLY.benchmark)),
    job("Softmax, with TFLite's reference bits", "softmax", Peer("XNNPACK", SOFTMAX.benchmark)),
    search("Write Q4_K", "quantize_ggml_q4_k", 8),
    search("Write Q4_K with an importance", "importance_ggml_q4_k", 5),
    search("Write Q6_K", "quantize_ggml_q6_k", 6),
)
DURATIONS = (
    Duration("`Histogram::Add`, ns a value", "observe/quantmath", 1 << 16, 1.2),
    Duration("The same with nine zeros in ten", "observe_zeros/quantmath", 1 << 16, 1.2),
    Duration("`CalibrateAsymmetric` to 4 bits, ms", "solve_4/quantmath", 1e6, 5),
    Duration("The same to 8 bits", "solve_8/quantmath", 1e6, 5),
    Duration("The same to 12 bits", "solve_12/quantmath", 1e6, 5),
)
# fmt: on
