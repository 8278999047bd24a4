cmake_minimum_required(VERSION 4.4)
project(main_job LANGUAGES CXX)

find_package(poolwise REQUIRED)
add_executable(main_job main_job.cc)
target_link_libraries(main_job PRIVATE poolwise::poolwise)
