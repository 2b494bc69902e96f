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


QUANTIZE = Peer("XNNPACK quantize", "quantize/peer")
DEQUANTIZE = Peer("XNNPACK dequantize", "dequantize/peer")
GEMMLOWP = Peer("gemmlowp", "requantize/peer")
ADD = Peer("XNNPACK add", "add/peer")
SOFTMAX = Peer("XNNPACK softmax", "softmax/peer")
EQUAL_SHAPES = Peer("Equal shapes", "broadcast_none/quantmath")
BARE_READ = Peer("A bare read", "range/bare")
RESCALE_LOOP = "A loop over `Rescale`"

# fmt: off
SECTIONS = {
    "One scale": (
        job("Quantize, `kArmNN`", "quantize_armnn", QUANTIZE),
        job("Quantize, `kOnnx`", "quantize_onnx", QUANTIZE),
        job("Quantize, `kXnnpack`", "quantize_reciprocal", QUANTIZE),
        job("Quantize, all ties", "quantize_all_ties", QUANTIZE),
        job("Dequantize", "dequantize", DEQUANTIZE),
        job("Requantize", "requantize", GEMMLOWP),
        job("`FindRange`", "range", BARE_READ),
        job("`Histogram::Add`", "observe", BARE_READ),
        Job("Quantize, scalar back end", "scalar_quantize/scalar",
            Peer("A loop over the definition", "quantize_armnn/scalar"), 2.5),
    ),
    "Rows and blocks": (
        job("Dynamic rows of 256", "quantize_dynamic_rows_of_256", QUANTIZE, 0.45),
        job("Dynamic rows of 4,096", "quantize_dynamic_rows_of_4096", QUANTIZE, 0.75),
        job("Quantize along the last axis", "quantize_last_axis", QUANTIZE),
        job("Choose and quantize, blocks of 32", "quantize_chosen_blocks", QUANTIZE, 0.35),
        job("Quantize to int4, blocks of 32", "quantize_int4_blocks", QUANTIZE, 0.4),
        job("Dequantize int4, blocks of 32", "dequantize_int4_blocks", DEQUANTIZE),
        job("The same, signed `Float16` scales", "dequantize_int4_signed_halves",
            Peer("Positive float scales", "dequantize_int4_blocks/quantmath"), 0.85),
        job("Dequantize 3 x 3 filters", "dequantize_runs_of_9", DEQUANTIZE, 0.25),
    ),
    "Formats": (
        job("To Q8_0", "quantize_ggml_q8_0", QUANTIZE, 0.5),
        job("To Q4_0", "quantize_ggml_q4_0", QUANTIZE, 0.4),
        job("To ggml's MXFP4", "quantize_ggml_mxfp4", QUANTIZE, 0.4),
        job("To FP4 by `QuantizeMx`", "quantize_mx_e2m1", QUANTIZE),
        job("To NVFP4", "quantize_nvfp4", QUANTIZE),
        job("To E4M3 by `Cast`", "quantize_e4m3_cast", QUANTIZE, 0.5),
        job("From Q8_0", "dequantize_ggml_q8_0", DEQUANTIZE, 0.9),
        job("From Q4_0", "dequantize_ggml_q4_0", DEQUANTIZE, 0.9),
        job("From Q4_K", "dequantize_ggml_q4_k", DEQUANTIZE, 0.6),
        job("From Q6_K", "dequantize_ggml_q6_k", DEQUANTIZE, 0.6),
        job("From ggml's MXFP4", "dequantize_ggml_mxfp4", DEQUANTIZE, 0.75),
        job("From FP4 by `DequantizeMx`", "dequantize_mx_e2m1", DEQUANTIZE),
        job("From NVFP4", "dequantize_nvfp4", DEQUANTIZE),
        job("From E4M3 by `Cast`", "dequantize_e4m3_cast", DEQUANTIZE, 0.75),
        job("From MatMulNBits", "dequantize_nbits", DEQUANTIZE),
    ),
    "Epilogues": (
        job("A layer of 256 channels", "requantize_256_channels", GEMMLOWP),
        job("`Apply` on 4 x 16 tiles", "tiles_4x16",
            Peer("That layer in one call", "requantize_256_channels/quantmath"), 0.5),
        job("`Apply` on 4 x 4 tiles", "tiles_4x4", Peer(RESCALE_LOOP, "tiles_4x4/scalar"), 1),
        job("`Apply` on 16 x 1 tiles", "tiles_16x1", Peer(RESCALE_LOOP, "tiles_16x1/scalar"), 0.8),
        job("GEMM with `Epilogue`, K = 16", "gemm_16", Peer("Fused by hand", "gemm_16/peer"), 0.95),
        job("GEMM with `Epilogue`, K = 64", "gemm_64", Peer("Fused by hand", "gemm_64/peer"), 0.95),
        job("Channels first, runs of 196", "requantize_runs_of_196",
            Peer("Our `Requantize`", "requantize/quantmath"), 0.7),
        job("`DequantizeAccumulators`", "dequantize_accumulators", DEQUANTIZE),
    ),
    "Operators": (
        job("Add", "add", ADD, 0.95),
        job("Add, scales that are powers of two", "add_powers_of_two", ADD, 0.8),
        job("Add, a tenth near ties", "add_near_ties", ADD),
        job("Multiply", "multiply", Peer("XNNPACK multiply", "multiply/peer"), 1.3),
        job("`ConvertQuantized`, ratio 0.74", "convert", QUANTIZE, 1.7),
        job("`ConvertQuantized`, ratio 0.36", "convert_down", QUANTIZE, 1.7),
        job("Add a scalar", "broadcast_scalar", EQUAL_SHAPES, 0.8),
        job("Add a row of 32", "broadcast_row_32", EQUAL_SHAPES, 0.8),
        job("Add a row of 35", "broadcast_row_35", EQUAL_SHAPES, 0.8),
        job("Add a column to 32 channels", "broadcast_column_32", EQUAL_SHAPES, 0.8),
        job("Add a column to 35 channels", "broadcast_column_35", EQUAL_SHAPES, 0.8),
        job("Add a column to 100 channels", "broadcast_column_100", EQUAL_SHAPES, 0.8),
        job("Softmax, rows of 1,000", "softmax", SOFTMAX),
        job("The same softmax", "softmax",
            Peer("A loop over the definition", "softmax_by_definition/scalar"), 5),
    ),
}
DURATIONS = (
    Duration("`Histogram::Add`, ns a value", "observe/quantmath", 1 << 16, 1.2),
    Duration("The same with nine zeros in ten", "observe_zeros/quantmath", 1 << 16, 1.2),
    Duration("`CalibrateAsymmetric` to 4 bits, ms", "solve_4/quantmath", 1e6, 5),
    Duration("The same to 8 bits", "solve_8/quantmath", 1e6, 5),
    Duration("The same to 12 bits", "solve_12/quantmath", 1e6, 5),
    Duration("`SearchScalesBlocked` for int4, ns a value", "search_blocks/quantmath", 1 << 16),
)
# fmt: on
