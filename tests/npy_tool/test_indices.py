"""The ops that pick, order or count, against NumPy."""

import numpy as np
import pytest

BIG = 2**53 + 1


def put(x, indices, values, axis):
    x = x.copy()
    np.put_along_axis(x, indices, values, axis)
    return x


def order(x, axis=-1):
    return np.argsort(-x, axis, kind="stable")


@pytest.mark.parametrize("options, formula", [
    ("--ops greater(0),where(in.npy,0)", "np.where(x > 0, x, 0)"),
    ("--ops where(in.npy,[1,2,3,4]),neg", "-np.where(x, x, x.dtype.type([1, 2, 3, 4]))"),
    ("--ops less(0),where(1,-1)", "np.where(x < 0, 1, -1)"),
    ("--ops gather([2,0,-1,2],0)", "x[[2, 0, -1, 2]]"),
    ("--ops gather(3,axis=1)", "x[:, [3]]"),
    ("--ops gather([],2)", "x[..., :0]"),
    ("--ops abs,gather(places.npy,1),neg", "-np.take_along_axis(abs(x), places, 1)"),
    ("--ops greater(0),gather([1],2)", "x[..., [1]] > 0"),
    ("--slice ::-1 --ops gather([4,1],1) --permute 2,0,1", "x[::-1, [4, 1]].transpose(2, 0, 1)"),
    ("--ops scatter(places.npy,7,1)", "put(x, places, 7, 1)"),
    ("--ops neg,scatter([3,0],[8,9],-1),abs", "abs(put(-x, np.array([[[3, 0]]]), [8, 9], 2))"),
    ("--ops scatter(1,[1,2,3,4],0) --permute 2,1,0",
     "put(x, np.array([[[1]]]), [1, 2, 3, 4], 0).T"),
    ("--ops top_k(2)", "np.sort(x)[..., :1:-1]"),
    ("--ops neg,top_k(5,1),neg", "np.sort(x, 1)"),
    ("--ops arg_top_k(3,1) --permute 2,1,0", "order(x, 1)[:, :3].T"),
    ("--ops arg_top_k(2),sum(0)", "order(x)[..., :2].sum(0)"),
    ("--ops cumsum", "x.cumsum(-1)"),
    ("--ops square,cumsum(0),max(2)", "(x * x).cumsum(0).max(2)"),
    ("--ops greater(0),cumsum(1)", "(x > 0).cumsum(1)"),
    ("--ops iota", "np.arange(60).reshape(x.shape)"),
    ("--ops max(0),iota(1,-0.25) --permute 1,0", "(1 - np.arange(20).reshape(5, 4) / 4).T"),
    ("--ops lookup([5,-6,700])", "np.int64([5, -6, 700])[x.astype(int).clip(0, 2)]"),
    ("--slice 0,0,0 --ops abs,lookup([0.5])", "np.float32(0.5)"),
    (f"--slice {'None,' * 11} --ops top_k(1,-3),cumsum(-1)", "x.max(0).cumsum(-1)[(None,) * 12]"),
])
@pytest.mark.parametrize("dtype", ["<i8", ">f4"])
def test_as_numpy(tool, rng, monkeypatch, options, formula, dtype):
    monkeypatch.chdir(tool.folder)
    x, places = rng.integers(-4, 5, (3, 5, 4)).astype(dtype[1:]), rng.integers(-5, 5, (3, 2, 4))
    np.save("places.npy", places.astype(np.int8))
    np.testing.assert_array_equal(tool(x.astype(dtype), *options.split()),
                                  np.asarray(eval(formula)), strict=True)


@pytest.mark.parametrize("x, options, expected", [
    (np.float32([0.5, 0]), f"--ops where({BIG},-{BIG})", np.int64([BIG, -BIG])),
    (np.int64([-1, 0, BIG]), "--ops where(in.npy,5)", np.int64([-1, 5, BIG])),
    (np.uint8([1, 0]), "--ops where(in.npy,-300)", np.int16([1, -300])),
    (np.uint8([1, 0]), "--ops where(in.npy,0.5)", np.float32([1, 0.5])),
    (np.float64([1, 0]), "--ops where(0.1,2)", np.float64([0.1, 2])),
    (np.int64([BIG, 1]), "--ops add(2),gather([0],0),sub(1)", np.int64([BIG + 1])),
    (np.uint64([2**64 - 2, 1]), "--ops add(1),top_k(1)", np.uint64([2**64 - 1])),
    (np.int8([100, 100]), "--ops cumsum", np.int64([100, 200])),
    (np.uint8([1, 3]), "--ops mul(0.5),top_k(2)", np.float32([1.5, 0.5])),
    (np.uint8([1, 3]), "--ops scatter(0,0.5,0)", np.float32([0.5, 3])),
    (np.uint8([1, 3]), "--in-quant 0.5,1 --ops gather([1,0],0)", np.float32([1, 0])),
    (np.uint8([0xA7]), "--ops bitwise_and(3),lookup([0,0.5,1,1.5])", np.float32([1.5])),
    (np.int8([0, 0]), f"--ops iota({BIG},2)", np.int64([BIG, BIG + 2])),
])
def test_the_type_of_a_result_holds_it(tool, monkeypatch, x, options, expected):
    monkeypatch.chdir(tool.folder)
    np.testing.assert_array_equal(tool(x, *options.split()), expected, strict=True)
