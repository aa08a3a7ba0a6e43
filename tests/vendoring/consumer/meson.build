project('consumer', 'cpp', default_options: ['cpp_std=c++20', 'debug=false'])

lanewise = dependency('lanewise', version: '>=0.1')
executable('consumer', 'main.cpp', dependencies: lanewise)
