// RUN: rewright-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 13}} {
  // expected-error @+1 {{needs opset 18, but the model has 13}}
  %0 = onnx.Mish %x : (tensor<2xf32>) -> tensor<2xf32>
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 18}} {
  // expected-error @+1 {{needs one element type for 'A' and 'B', but has 'f32' and 'i64'}}
  %0 = onnx.Add %x, %n : (tensor<2xf32>, tensor<1xi64>) -> tensor<2xf32>
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 13}} {
  // expected-error @+1 {{cannot have 'tensor<1xi64>' as its input 'X' at opset 13}}
  %0 = onnx.Relu %n : (tensor<1xi64>) -> tensor<1xi64>
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 18}} {
  // expected-error @+1 {{needs the input 'B'}}
  %0 = onnx.Add %x : (tensor<2xf32>) -> tensor<2xf32>
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 18}} {
  // expected-error @+1 {{needs at least 1 inputs}}
  %0 = onnx.Sum : () -> tensor<2xf32>
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 18}} {
  // expected-error @+1 {{requires attribute 'axis'}}
  %0 = onnx.Concat %x : (tensor<2xf32>) -> tensor<2xf32>
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 13}} {
  // expected-error @+1 {{has no attribute 'allowzero' at opset 13}}
  %0 = onnx.Reshape %x, %n {allowzero = 1} : (tensor<2xf32>, tensor<1xi64>) -> tensor<2xf32>
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 18}} {
  // expected-error @+1 {{has 'shape' both as an input and as an attribute}}
  %0 = onnx.Reshape %x, %n {static_shape = [2]} : (tensor<2xf32>, tensor<1xi64>) -> tensor<2xf32>
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 11}} {
  // expected-error @+1 {{needs a constant 'axes' at opset 11}}
  %0 = onnx.Squeeze %x, %n : (tensor<2xf32>, tensor<1xi64>) -> tensor<2xf32>
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 11}} {
  // expected-error @+1 {{needs the attribute 'axes' at opset 11}}
  %0 = onnx.Unsqueeze %x : (tensor<2xf32>) -> tensor<2xf32>
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 13}} {
  // expected-error @+1 {{has no 'axes' at opset 13}}
  %0 = onnx.Pad %x {static_pads = [0, 0], static_axes = [0]} : (tensor<2xf32>) -> tensor<2xf32>
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 7}} {
  // expected-error @+1 {{has at most 1 outputs at opset 7}}
  %0:2 = onnx.MaxPool %x {kernel_shape = [1]} : (tensor<2xf32>) -> (tensor<2xf32>, tensor<2xi64>)
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 18}} {
  // expected-error @+1 {{needs a body with 1 inputs and 1 outputs, but it has 0 and 1}}
  %0 = onnx.Scan %x {num_scan_inputs = 1} : (tensor<2xf32>) -> tensor<2xf32> body {
    onnx.yield %x : tensor<2xf32>
  }
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 18}} {
  // expected-error @+1 {{cannot scan 2 of its inputs}}
  %0 = onnx.Scan %x {num_scan_inputs = 2} : (tensor<2xf32>) -> tensor<2xf32> body {
  ^bb0(%y: tensor<f32>):
    onnx.yield %y : tensor<f32>
  }
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 18}} {
  // expected-error @+1 {{has 1 dynamic extents, but its encoding has 2}}
  %0 = onnx.Abs %x : (tensor<2xf32>) -> tensor<?xf32, #onnx.dims<a, b>>
  onnx.yield
}

// -----

func.func @f(%x: tensor<2xf32>, %n: tensor<1xi64>) attributes {onnx.opsets = {ai.onnx = 18}} {
  // expected-error @+1 {{expected 3 operands}}
  %0 = onnx.Clip %1 : (tensor<2xf32>) -> tensor<2xf32>
  %1 = onnx.Abs %x : (tensor<2xf32>) -> tensor<2xf32>
  onnx.yield
}
